//! Reads the import table of a library or a program: ELF, Mach-O or PE.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use object::read::macho::{MachOFile64, Section};
use object::read::pe::{self, PeFile64};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSegment, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget, SymbolIndex, SymbolKind, macho,
};
use sbst::setup::Import;

const POINTER: u64 = 8;

/// Each place where the file, once it is loaded, has the address of another library's function.
pub fn imports_of(path: &Path) -> Result<Vec<Import>> {
    let read = || {
        // SAFETY: sbst has built the file, and does not change it while its code may run.
        let bytes = unsafe { memmap2::Mmap::map(&File::open(path)?) }?;
        match &object::File::parse(&*bytes)? {
            object::File::Pe64(file) => of_pe(file),
            whole @ object::File::MachO64(file) => of_mach_o(file, header_address(whole)),
            file => Ok(of_elf(file)),
        }
    };
    read().with_context(|| format!("cannot read the imports of {}", path.display()))
}

/// The header is at the start of the file.
fn header_address(file: &object::File) -> u64 {
    let first = file.segments().find(|segment| matches!(segment.file_range(), (0, 1..)));
    first.map_or(0, |segment| segment.address())
}

fn of_elf(file: &object::File) -> Vec<Import> {
    let (header, symbols) = (header_address(file), file.dynamic_symbol_table());
    let relocations = file.dynamic_relocations().into_iter().flatten();
    let imports = relocations.filter_map(|(address, relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let symbol = symbols.as_ref()?.symbol_by_index(index).ok()?;
        let is_a_function = symbol.is_undefined() && symbol.kind() == SymbolKind::Text;
        let name = symbol.name().ok().filter(|_| is_a_function)?;
        Some(Import { name: name.into(), offset: address - header })
    });
    imports.collect()
}

/// The pointers to functions and to variables are in one table, but only a function has a stub.
fn of_mach_o(file: &MachOFile64, header: u64) -> Result<Vec<Import>> {
    let endian = file.endian();
    let mut commands = file.macho_load_commands()?;
    let table = loop {
        if let Some(command) = commands.next()?.context("it has no dynamic symbols")?.dysymtab()? {
            break command.indirect_symbols(endian, file.data())?;
        }
    };
    let (mut pointers, mut functions) = (Vec::new(), BTreeSet::new());
    for section in file.sections() {
        let entries = section.macho_section().indirect_symbols(endian, table)?.iter();
        let entries = (0..).zip(entries).filter_map(|(at, it)| Some((at, it.get(endian).index()?)));
        match section.macho_section().section_type(endian) {
            macho::S_SYMBOL_STUBS => functions.extend(entries.map(|(_, symbol)| symbol)),
            _ => pointers.extend(entries.map(|(at, it)| (section.address() + at * POINTER, it))),
        }
    }
    let mut imports = Vec::new();
    for (address, index) in pointers.into_iter().filter(|(_, index)| functions.contains(index)) {
        let symbol = file.symbol_by_index(SymbolIndex(index as usize))?;
        let name = symbol.name()?.strip_prefix('_').filter(|_| symbol.is_undefined());
        imports.extend(name.map(|name| Import { name: name.into(), offset: address - header }));
    }
    Ok(imports)
}

fn of_pe(file: &PeFile64) -> Result<Vec<Import>> {
    type Headers = object::pe::ImageNtHeaders64;
    let table = file.import_table()?.context("it has no imports")?;
    let (mut libraries, mut imports) = (table.descriptors()?, Vec::new());
    while let Some(library) = libraries.next()? {
        let mut names = table.thunks(library.original_first_thunk.get(LittleEndian))?;
        let mut offset = library.first_thunk.get(LittleEndian).into();
        while let Some(thunk) = names.next::<Headers>()? {
            let name = match table.import::<Headers>(thunk)? {
                pe::Import::Name(_, name) => String::from_utf8_lossy(name).into(),
                pe::Import::Ordinal(number) => format!("#{number}"),
            };
            imports.push(Import { name, offset });
            offset += POINTER;
        }
    }
    Ok(imports)
}
