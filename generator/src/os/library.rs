//! Loads a dynamic library into this process.

use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::Result;

/// A library that is never unloaded, so its symbols stay valid for as long as the process runs.
pub struct DynamicLibrary(ManuallyDrop<libloading::Library>);

impl DynamicLibrary {
    /// # Safety
    ///
    /// Loading runs the library's constructors, which may do anything to this process.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // SAFETY: the caller accepts what the constructors do.
        Ok(Self(ManuallyDrop::new(unsafe { libloading::Library::new(path) }?)))
    }

    /// # Safety
    ///
    /// `F` must be the type of a pointer to the function with this name.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type.
        Ok(*unsafe { self.0.get::<F>(name.as_bytes()) }?)
    }
}
