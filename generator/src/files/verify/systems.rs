//! Keeps a test from the systems on which it may fail or not compile, as it cannot be run on those.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};

use crate::analysis::Sources;
use crate::codegen::{self, Demands};
use crate::model::{CHANGES, Systems, Target, TestCase};

const WIDE_POINTERS: &str = "target_pointer_width = \"64\"";
/// The kinds of error in which even two Unixes differ, as for a folder that is taken for a file.
const NATIVE_ERRORS: [&str; 5] =
    ["IsADirectory", "NotADirectory", "DirectoryNotEmpty", "InvalidFilename", "FilesystemLoop"];

/// The `cfg` predicates that a case's test needs.
pub fn gates(sources: &Sources, target: &Target, case: &TestCase) -> Vec<String> {
    let Demands { has_wide_size, statements } = codegen::demands(target, case);
    let places = case.covered.iter().map(|branch| &target.inventory.site(branch.site()).place);
    let places = BTreeSet::from_iter(places.chain([&target.entry.place]));
    // Code for one processor is nearly always a quicker way to the same result.
    let same_code = places.iter().map(|it| sources.systems_with_the_same(it).on_any_processor());
    let mut systems = same_code.fold(sources.systems_with(&target.entry.place), Systems::and);

    // A temporary folder's helper takes and gives `/` on every system.
    let is_the_helpers =
        |it: &&String| it.contains("TempPath::") || it.contains(&format!(".{CHANGES}()"));
    let mut own = statements.iter().filter(|it| !is_the_helpers(it));
    if places.iter().any(|place| sources.handles_paths(place))
        && own.any(|it| has_a_native_path(it.parse().unwrap_or_default(), false))
    {
        systems = systems.and(Systems::of_this_family());
    }
    let has_files = statements.iter().any(|it| it.contains("TempPath::"));
    if has_files && statements.iter().any(|it| NATIVE_ERRORS.iter().any(|kind| it.contains(kind))) {
        systems = systems.and(Systems::with_this_os());
    }
    systems.gates().into_iter().chain(has_wide_size.then(|| WIDE_POINTERS.into())).collect()
}

/// Whether some code has a text that Unix and Windows read or write differently as a path.
///
/// Both read a relative path with `/` alike, which `is_a_path` allows for. But only Unix writes one.
fn has_a_native_path(code: TokenStream, is_a_path: bool) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => {
            let maker = at.checked_sub(4).map(|at| tokens[at].to_string()).unwrap_or_default();
            has_a_native_path(group.stream(), ["Path", "PathBuf"].contains(&&*maker))
        }
        TokenTree::Literal(literal) => {
            let text = match syn::Lit::new(literal.clone()) {
                syn::Lit::Str(text) => text.value(),
                syn::Lit::Char(letter) => letter.value().into(),
                _ => return false,
            };
            let has_a_root = text.starts_with('/') || text.get(1..2) == Some(":");
            has_a_root || text.contains('\\') || (text.contains('/') && !is_a_path)
        }
        _ => false,
    })
}

#[test]
fn only_a_relative_path_that_is_given_may_have_a_separator() {
    let is_native = |code: &str| has_a_native_path(code.parse().unwrap(), false);
    assert!(!is_native(r#"assert_eq!(name(Path::new("a/b.txt")), "name: \n");"#));
    for code in
        [r#"f(Path::new("/a"))"#, r#"f(PathBuf::from(r"a\b"))"#, r#"f("C:a")"#, r#"Some("a/b")"#]
    {
        assert!(is_native(code), "{code}");
    }
}
