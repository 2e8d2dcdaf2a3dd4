//! The new tests of one file, and which cases each part of its text is there for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use sbst_search::TargetId;

use crate::analysis::{Outline, tokens};
use crate::codegen::render::Rendered;
use crate::model::ItemPath;

#[derive(Clone)]
pub struct TestFile {
    pub path: PathBuf,
    /// The module that the file is inside. Without one, it tests the public API.
    pub home: Option<ItemPath>,
    /// The tests of each function, in the order of the source.
    pub functions: Vec<(TargetId, Rendered)>,
    /// The new tests as a file of their own, so that they are judged alone.
    pub alone: String,
    /// The path of each case's test within its crate, in order.
    pub test_paths: Vec<String>,
    pub(super) allows_deprecated: bool,
    /// The parts of `alone` in order. Most files get no complaint, and never need them.
    pub(super) parts: OnceLock<Vec<Part>>,
}

/// A test, an imported name or a helper.
#[derive(Clone)]
pub struct Part {
    extent: Range<usize>,
    cases: Vec<usize>,
    is_test: bool,
}

impl TestFile {
    /// The indices of the file's cases that need the code at an offset of `alone`, and whether that
    /// code is their test.
    pub fn cases_at(&self, offset: usize) -> (Vec<usize>, bool) {
        let parts = self.parts.get_or_init(|| self.find_parts());
        let part = parts.get(parts.partition_point(|part| part.extent.end <= offset));
        match part.filter(|part| part.extent.contains(&offset) && !part.cases.is_empty()) {
            Some(part) => (part.cases.clone(), part.is_test),
            None => ((0..self.test_paths.len()).collect(), false),
        }
    }

    /// Only the formatted text can tell where its parts are.
    fn find_parts(&self) -> Vec<Part> {
        let [mut tests, mut imports, mut helpers] =
            [const { BTreeMap::<&str, Vec<usize>>::new() }; 3];
        let functions = self.functions.iter().map(|(_, rendered)| rendered);
        let cases =
            functions.flat_map(|it| it.test_names.iter().map(move |name| (name, &it.needs)));
        for (case, (name, needs)) in cases.enumerate() {
            tests.entry(name).or_default().push(case);
            needs.imports.values().for_each(|path| imports.entry(path).or_default().push(case));
            needs.helpers.keys().for_each(|it| helpers.entry(it).or_default().push(case));
        }
        let outline = Outline::of(&self.alone).unwrap_or_default();
        let mut parts = Vec::new();
        let mut add = |extent, cases: Option<&Vec<usize>>, is_test| {
            parts.push(Part { extent, cases: cases.cloned().unwrap_or_default(), is_test });
        };
        for test in outline.tests {
            add(test.extent, tests.get(test.name.as_str()), true);
        }
        for import in outline.imports {
            // A complaint about a name may start at the path before it.
            let mut start = import.extent.start;
            for leaf in import.leaves {
                add(start..leaf.extent.end, imports.get(leaf.path.as_str()), false);
                start = leaf.extent.end;
            }
        }
        for item in outline.other_items {
            // An item names its own helper before any other.
            let words = tokens(&self.alone[item.clone()]).unwrap_or_default();
            add(item, words.iter().find_map(|word| helpers.get(word.meaning.as_str())), false);
        }
        parts.sort_by_key(|part| part.extent.start);
        parts
    }
}

#[test]
fn a_complaint_about_an_import_is_blamed_on_the_functions_that_need_it() {
    let function = |target, import: &str, tests: &[&str]| {
        let imports = [(import.into(), format!("c::{import}"))].into();
        let rendered = Rendered {
            code: String::new(),
            needs: crate::codegen::Needs { imports, ..Default::default() },
            test_names: tests.iter().map(ToString::to_string).collect(),
            tests: Vec::new(),
        };
        (TargetId(target), rendered)
    };
    let file = TestFile {
        path: PathBuf::new(),
        home: None,
        functions: vec![function(0, "f", &["one", "two"]), function(1, "g", &["three"])],
        alone: "#![x]\nuse c::{f, g};\n#[test]\nfn one() {}\n#[test]\nfn two() {}\n".into(),
        test_paths: vec![String::new(); 3],
        allows_deprecated: false,
        parts: OnceLock::new(),
    };
    let at = |code| file.cases_at(file.alone.find(code).unwrap());
    assert_eq!(at("two"), (vec![1], true));
    assert_eq!([at("f,"), at("g}")], [(vec![0, 1], false), (vec![2], false)]);
    assert_eq!(at("x"), (vec![0, 1, 2], false));
}
