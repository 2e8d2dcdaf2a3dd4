//! What only the source text can tell: where each `fn` starts, its annotation, and the
//! literals. It reads tokens and not syntax, so it works in macros and in every edition.

mod annotation;
mod own_tests;
mod patterns;
mod scan;
mod systems;
mod unbuilt;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sbst_search::Constant;

pub use annotation::{Annotation, Bound, End, may_have_annotations, precondition};
pub use own_tests::{TestLiteral, test_literals};
pub use unbuilt::any_file;

use crate::error::Exit;
use crate::model::{Place, Systems};
use crate::project::Invocation;
use crate::util;

/// The Rust files of one crate.
pub struct Sources {
    pub files: BTreeMap<PathBuf, SourceFile>,
}

/// Offsets count bytes of `text`.
#[derive(Default)]
pub struct SourceFile {
    pub text: String,
    pub functions: Vec<FunctionSpot>,
    /// The insides of the `macro_rules!` transcribers that may expand to a branching expression.
    pub fragments: Vec<Range<usize>>,
    /// The attributes, or their parts, that must do nothing in the copy with probes.
    pub inert_attributes: Vec<Range<usize>>,
    pub inline_modules: Vec<InlineModule>,
    /// The literals outside tests, each with its line.
    pub literals: Vec<(usize, Constant)>,
    test_literals: Vec<(usize, Constant)>,
    macro_names: BTreeSet<String>,
    pub is_no_std: bool,
    pub has_unsafe_code: bool,
    depends_on_test: bool,
    /// The paths given to `include_str!` and `include_bytes!`.
    included_as_data: Vec<String>,
    /// The offset of each `cfg` and `cfg!`, with the systems on which it is as here.
    conditions: Vec<(usize, Systems)>,
    /// The same systems for each `mod name;`.
    declared_modules: Vec<(String, Systems)>,
}

pub struct FunctionSpot {
    /// The function's name, unless a macro supplies it.
    pub name: Option<String>,
    /// The bytes from after the function's attributes to the end of its body.
    pub extent: Range<usize>,
    pub lines: RangeInclusive<usize>,
    /// The first line of the function's documentation, or else of the function.
    pub first_doc_line: usize,
    pub annotation: Option<Annotation>,
    /// The systems on which the `cfg`s of the function, and around it in its file, are as here.
    systems: Systems,
}

pub struct InlineModule {
    pub name: String,
    pub lines: RangeInclusive<usize>,
    /// The offset of the module's closing brace.
    pub end: usize,
}

impl Sources {
    /// The text of a function, if it is found in the source.
    pub fn code_of(&self, function: &crate::model::Function) -> Option<&str> {
        let spot = self.function(&function.place, &function.name)?;
        Some(&self.files[&function.place.file].text[spot.extent.clone()])
    }

    pub fn read(invocation: &Invocation) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in invocation.files() {
            let Some(text) = invocation.text_of(&path) else { continue };
            let file = scan::scan(text).map_err(|(line, mistake)| {
                let message = format!("{mistake}\n  --> {}:{line}", path.display());
                Exit::DoesNotCompile.because(message, "a bound looks like `month = 1..=12`")
            })?;
            files.insert(path, file);
        }
        // Probes in a file that the crate reads as text would change that text.
        let as_data = files.iter().flat_map(|(path, file)| {
            file.included_as_data.iter().map(|name| util::normalise(&path.with_file_name(name)))
        });
        for path in as_data.collect::<Vec<_>>() {
            if let Some(file) = files.get_mut(&path) {
                file.functions.clear();
                file.fragments.clear();
            }
        }
        Ok(Self { files })
    }

    /// Each string outside tests and messages, with its line of code.
    pub fn strings(&self) -> impl Iterator<Item = (String, &str)> {
        self.files.values().flat_map(|file| {
            let lines: Vec<_> = file.text.lines().collect();
            file.literals.iter().filter_map(move |(line, constant)| {
                let Constant::Sequence(items) = constant else { return None };
                let text = items.iter().map(|code| char::from_u32(code.to_string().parse().ok()?));
                Some((text.collect::<Option<_>>()?, *lines.get(line.checked_sub(1)?)?))
            })
        })
    }

    /// Whether the code may do something else in the crate's unit tests.
    pub fn depend_on_test(&self) -> bool {
        self.files.values().any(|file| file.depends_on_test)
    }

    /// Whether the code may turn a duration into a number.
    pub fn count_time(&self) -> bool {
        const WAYS: [&str; 6] =
            ["as_secs", "as_millis", "as_micros", "as_nanos", "subsec_", "div_duration"];
        let mut lines = self.files.values().flat_map(|file| file.text.lines());
        lines.any(|line| {
            !line.trim_start().starts_with("//") && WAYS.iter().any(|it| line.contains(it))
        })
    }

    /// The names of the crate's `macro_rules!` macros.
    pub fn macro_names(&self) -> BTreeSet<String> {
        self.files.values().flat_map(|file| file.macro_names.iter().cloned()).collect()
    }

    /// The function that starts at a place.
    pub fn function(&self, place: &Place, name: &str) -> Option<&FunctionSpot> {
        Some(&self.files.get(&place.file)?.functions[self.position(place, name)?])
    }

    /// The index, among the functions of its file, of the function that starts at a place.
    pub fn position(&self, place: &Place, name: &str) -> Option<usize> {
        let mut spots = self.files.get(&place.file)?.functions.iter();
        spots
            .position(|spot| spot.lines.contains(&place.line) && spot.name.as_deref() == Some(name))
    }

    /// Where items can be added to the module called `name` that rustdoc puts at `place`.
    pub fn module_end<'a>(&'a self, place: &'a Place, name: &str) -> Option<ModuleEnd<'a>> {
        let file = self.files.get(&place.file)?;
        let mut inline = file.inline_modules.iter();
        let inline =
            inline.find(|module| module.name == name && *module.lines.start() == place.line);
        let offset = inline.map_or(file.text.len(), |module| module.end);
        Some(ModuleEnd { file: &place.file, offset, is_inline: inline.is_some() })
    }
}

/// The offset at which an item can be added to the innermost module around a line of a file.
pub fn end_of_module_around(text: String, line: usize) -> usize {
    let len = text.len();
    let modules = scan::scan(text).map(|file| file.inline_modules).unwrap_or_default();
    let around = modules.into_iter().filter(|module| module.lines.contains(&line));
    around.map(|module| module.end).min().unwrap_or(len)
}

impl SourceFile {
    /// The end of one of its modules in a copy that has more code, but the same line numbers.
    pub fn end_in_copy<'a>(&self, end: ModuleEnd<'a>, copy: &str) -> Option<ModuleEnd<'a>> {
        let Some(own) =
            self.inline_modules.iter().find(|one| end.is_inline && one.end == end.offset)
        else {
            return Some(end);
        };
        let mut modules = scan::scan(copy.into()).ok()?.inline_modules.into_iter();
        let same =
            modules.find(|one| one.name == own.name && one.lines.start() == own.lines.start())?;
        Some(ModuleEnd { offset: same.end, ..end })
    }
}

#[derive(Clone, Copy)]
pub struct ModuleEnd<'a> {
    pub file: &'a Path,
    pub offset: usize,
    pub is_inline: bool,
}
