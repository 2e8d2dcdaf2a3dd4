//! Lists the source files that the generator builds for each toolchain.
//!
//! A procedural macro crate can export nothing but macros, so the list is the expansion of one.
//! cargo notices a change to any listed file. A new file only counts once a `mod` line names it,
//! and adding that line is such a change.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use include_dir::{include_dir, Dir, DirEntry};
use proc_macro2::TokenStream;
use quote::quote;

static OWN_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// For each file's path in the build folder, an expression for its text.
type Files = BTreeMap<String, TokenStream>;

/// A slice of pairs of a path and a text. It must be expanded in the runtime crate.
pub fn list() -> TokenStream {
    let mut files = Files::new();
    add_embedded(&mut files, "macro/src", &OWN_SOURCES);
    add_embedded(&mut files, "macro/attribute/src", &sbst_attribute::SOURCES);
    // Reading the runtime's folder from here saves the runtime a dependency on `include_dir`.
    let runtime = std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this variable");
    add_from_disk(&mut files, "runtime/src", &Path::new(&runtime).join("src"))
        .expect("the runtime's sources can be read");
    let files = files.iter().filter(|(path, _)| path.ends_with(".rs"));
    let pairs = files.map(|(path, text)| quote!((#path, #text)));
    quote!(&[#(#pairs),*])
}

fn add_embedded(files: &mut Files, root: &str, folder: &Dir) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => add_embedded(files, root, inner),
            DirEntry::File(file) => {
                let text = file.contents_utf8();
                files.insert(format!("{root}/{}", file.path().display()), quote!(#text));
            }
        }
    }
}

fn add_from_disk(files: &mut Files, destination: &str, folder: &Path) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let destination = format!("{destination}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            add_from_disk(files, &destination, &entry.path())?;
        } else {
            let path = entry.path().display().to_string();
            files.insert(destination, quote!(include_str!(#path)));
        }
    }
    Ok(())
}

/// A pair of the `rustc -vV` that is running and the bytes of this macro's library, which only that
/// compiler can load. Both are empty where a tool other than rustc expands the macro.
pub fn own_library() -> TokenStream {
    let arguments: Vec<_> = std::env::args_os().collect();
    let path = arguments.iter().find_map(|word| word.to_str()?.strip_prefix("sbst_macro="));
    let compiler = || {
        let output = Command::new(std::env::current_exe().ok()?).arg("-vV").output().ok()?;
        String::from_utf8(output.stdout).ok()
    };
    match path.and_then(|path| Some((compiler()?, std::fs::canonicalize(path).ok()?))) {
        Some((compiler, path)) => {
            let path = path.display().to_string();
            quote!((#compiler, include_bytes!(#path)))
        }
        None => quote!(("", b"")),
    }
}
