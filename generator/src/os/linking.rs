//! The flags in which this system's linkers differ from others.

use std::collections::BTreeSet;

/// Whether rustc tells the linker what to export in a script.
pub const HAS_VERSION_SCRIPTS: bool = cfg!(not(any(target_vendor = "apple", windows)));

/// The flags that make one function stand in for these symbols, and report any others that nothing defines.
pub fn flags_to_stand_in(function: &str, symbols: &BTreeSet<String>) -> Vec<String> {
    let each = symbols.iter().map(|symbol| match () {
        () if cfg!(windows) => format!("/ALTERNATENAME:{symbol}={function}"),
        () if cfg!(target_vendor = "apple") => format!("-Wl,-alias,_{function},_{symbol}"),
        () => format!("-Wl,--defsym={symbol}={function}"),
    });
    each.chain(HAS_VERSION_SCRIPTS.then(|| "-Wl,--no-undefined,--no-demangle".into())).collect()
}
