//! Rewrites the import table of the library or the program that this code is linked into.
//!
//! The standard library is linked into it too, so every call of the system passes through that table.

use std::ffi::c_void;

use crate::setup::Import;

/// The address of a function.
pub type Address = usize;

unsafe extern "C" {
    /// The linker defines this at the header of the library or the program.
    #[cfg_attr(target_vendor = "apple", link_name = "__dso_handle")]
    #[cfg_attr(windows, link_name = "__ImageBase")]
    #[cfg_attr(not(any(target_vendor = "apple", windows)), link_name = "__ehdr_start")]
    static HEADER: u8;
}

/// Puts what `replace` gives in the place of each function, which it is told by its name and its
/// address. Returns whether the table could be written.
///
/// # Safety
///
/// The `imports` must be those of this library or program.
pub(super) unsafe fn rebind(imports: &[Import], replace: fn(&str, Address) -> Address) -> bool {
    let header = (&raw const HEADER).expose_provenance();
    let changes = imports.iter().filter_map(|Import { name, offset }| {
        let entry = std::ptr::with_exposed_provenance_mut::<Address>(header + *offset as usize);
        // SAFETY: the caller promises that this is an entry. A weak import that nothing defines is zero.
        let bound = Some(unsafe { entry.read() }).filter(|&bound| bound != 0)?;
        let real = system::function(name, bound)?;
        // macOS has variants of a function, such as `realpath$DARWIN_EXTSN`.
        let new = replace(name.split('$').next()?, real);
        (new != real).then_some((entry, new))
    });
    // Looking a function up uses the table, so that ends before the table changes.
    for (entry, new) in Vec::from_iter(changes) {
        if !system::make_writable(entry.cast()) {
            return false;
        }
        // SAFETY: the entry can be written now, and the new function takes what the old one does.
        unsafe { entry.write_volatile(new) };
    }
    true
}

#[cfg(unix)]
mod system {
    use std::ffi::{CString, c_char, c_int};

    use super::{Address, c_void};

    const READ_AND_WRITE: c_int = 3;

    /// An entry that is bound lazily leads to the loader, which would write over it. So the name decides.
    pub fn function(name: &str, bound: Address) -> Option<Address> {
        const ANYWHERE: usize = if cfg!(target_os = "linux") { 0 } else { -2isize as usize };
        unsafe extern "C" {
            fn dlsym(library: usize, name: *const c_char) -> Address;
        }
        let name = CString::new(name).ok()?;
        // SAFETY: the name ends in a zero.
        Some(unsafe { dlsym(ANYWHERE, name.as_ptr()) }).filter(|&it| it != 0).or(Some(bound))
    }

    #[cfg(not(target_vendor = "apple"))]
    pub fn make_writable(entry: *mut c_void) -> bool {
        unsafe extern "C" {
            safe fn getpagesize() -> c_int;
            fn mprotect(start: *mut c_void, len: usize, rights: c_int) -> c_int;
        }
        let page = entry.map_addr(|at| at & !(getpagesize() as usize - 1));
        // SAFETY: the page holds data, and stays readable.
        unsafe { mprotect(page, 1, READ_AND_WRITE) == 0 }
    }

    #[cfg(target_vendor = "apple")]
    pub fn make_writable(entry: *mut c_void) -> bool {
        /// The loader may have taken away the right to write for good, but a private copy has it.
        const COPY: c_int = 0x10;
        unsafe extern "C" {
            static mach_task_self_: u32;
            fn vm_protect(
                task: u32,
                at: *mut c_void,
                len: usize,
                is_most: c_int,
                rights: c_int,
            ) -> c_int;
        }
        // SAFETY: the page holds data, and stays readable.
        unsafe {
            vm_protect(mach_task_self_, entry, size_of::<Address>(), 0, READ_AND_WRITE | COPY) == 0
        }
    }
}

#[cfg(windows)]
mod system {
    use super::{Address, c_void};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualProtect(start: *mut c_void, len: usize, rights: u32, old: &mut u32) -> i32;
        safe fn VirtualQuery(at: Address, about: &mut Region, len: usize) -> usize;
    }

    /// `MEMORY_BASIC_INFORMATION`.
    #[derive(Default)]
    #[repr(C)]
    struct Region {
        place: [u64; 4],
        state: u32,
        rights: u32,
        kind: u64,
    }

    /// The table does not tell a function from a variable, but only a function's page can be run.
    pub fn function(_: &str, bound: Address) -> Option<Address> {
        const EXECUTABLE: u32 = 0xf0;
        let mut region = Region::default();
        VirtualQuery(bound, &mut region, size_of::<Region>());
        (region.rights & EXECUTABLE != 0).then_some(bound)
    }

    pub fn make_writable(entry: *mut c_void) -> bool {
        const READ_AND_WRITE: u32 = 4;
        // SAFETY: the page holds data, and stays readable.
        unsafe { VirtualProtect(entry, size_of::<Address>(), READ_AND_WRITE, &mut 0) != 0 }
    }
}
