//! Looks into the files of a package that has not been built, and so may have any of them.

use std::path::Path;

use cargo_metadata::Package;

type Test<'a> = &'a dyn Fn(&Path, &str) -> bool;

/// Whether a Rust file beside the package's targets may pass a test of its path and its text.
pub fn any_file(package: &Package, test: Test) -> bool {
    let mut roots = package.targets.iter().filter_map(|target| target.src_path.parent());
    roots.any(|folder| any_beneath(folder.as_ref(), test))
}

fn any_beneath(path: &Path, test: Test) -> bool {
    match path.read_dir() {
        Ok(_) if path.is_symlink() => true,
        // Cargo marks its target folder so.
        Ok(_) if path.join("CACHEDIR.TAG").exists() => false,
        Ok(mut inside) => inside.any(|one| one.is_ok_and(|one| any_beneath(&one.path(), test))),
        Err(_) => {
            path.extension().is_some_and(|it| it == "rs")
                && std::fs::read_to_string(path).is_ok_and(|text| test(path, &text))
        }
    }
}
