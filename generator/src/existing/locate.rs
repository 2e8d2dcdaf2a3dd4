//! Finds the generated file that has a test, from the path that libtest gives the test.

use std::collections::BTreeMap;
use std::path::Path;

use super::generated::{GeneratedFiles, index};
use crate::project::{Invocation, TEST_MODULE, TEST_TARGET};

/// The generated files of one test program.
pub struct Locator<'a> {
    generated: &'a GeneratedFiles,
    program: &'a Invocation,
    /// The files, by the name of their module.
    files: BTreeMap<&'a str, Vec<&'a Path>>,
}

impl<'a> Locator<'a> {
    pub fn new(generated: &'a GeneratedFiles, program: &'a Invocation) -> Self {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for path in generated.files.keys() {
            files.entry(index::module_name(path)).or_default().push(path.as_path());
        }
        Self { generated, program, files }
    }

    /// The generated file that has the test with this path, and the test's name.
    pub fn locate<'t>(&self, test: &'t str) -> Option<(&'a Path, &'t str)> {
        let (modules, name) = test.rsplit_once("::")?;
        let (folder, module) = match modules.rsplit_once(&format!("{TEST_MODULE}::")) {
            Some(("", module)) => {
                let root = self.program.root.file_stem()?.to_str()?;
                (index::folder_name(&format!("{root}_rs")), module)
            }
            Some((home, module)) => (index::folder_name(home), module),
            None if self.program.crate_name() == TEST_TARGET => (TEST_TARGET.into(), modules),
            None => return None,
        };
        let is_in_folder = |path: &&Path| path.parent().is_some_and(|it| it.ends_with(&folder));
        // A module that was renamed keeps the folder of its old name.
        let is_moved = |path: &&Path| {
            let has_it = |text: String| text.contains(&format!("fn {name}("));
            folder != TEST_TARGET
                && path.iter().any(|part| part == TEST_MODULE)
                && self.generated.text(path).is_some_and(has_it)
        };
        let paths = self.files.get(module)?.iter().copied();
        Some((paths.clone().find(is_in_folder).or_else(|| paths.clone().find(is_moved))?, name))
    }
}
