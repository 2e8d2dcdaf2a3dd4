//! The small changes to a crate's code from which `sbst repair` makes patches.
//!
//! An edit replaces some text, and is found in the syntax alone. rustc later rejects those whose
//! types are wrong.

mod arithmetic;
mod blame;
mod calls;
mod constants;
mod edit;
mod expressions;
mod facts;
mod function;
mod proposer;
mod schema;
mod statements;
#[cfg(test)]
mod tests;
mod unified;
mod walk;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use edit::{Edit, EditId, Kind};
pub use schema::Schema;
pub use unified::unified_diff;

use crate::analysis::tokens;
use crate::util;
use constants::Constants;
use edit::{Form, Host};
use function::Function;

const EXITS: [&str; 4] = ["?", "return", "unwrap_or", "unwrap_or_default"];
const SIZE_OF_AN_EXIT: usize = 8;

/// The functions and the constants that may be edited.
#[derive(Default)]
pub struct Code {
    files: Vec<File>,
    constants: Constants,
    pub locations: Vec<Location>,
}

struct File {
    path: PathBuf,
    text: String,
    /// The bytes of each function, with its first location.
    functions: Vec<(Range<usize>, LocationId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LocationId(pub usize);

/// A statement, an arm, a closure's body or a constant, of which a test can tell whether it has reached it.
pub struct Location {
    file: usize,
    extent: Range<usize>,
    form: Form,
    /// The bytes and the name of the function around it.
    function: Range<usize>,
    pub function_name: String,
}

impl Code {
    /// The constants of some files, and their functions that have these extents, as far as they parse.
    pub fn new<'a>(files: impl Iterator<Item = (&'a Path, &'a str, Vec<Range<usize>>)>) -> Self {
        let (mut code, mut mentions) = (Self::default(), Vec::new());
        for (path, text, extents) in files {
            if code.files.iter().any(|it| it.path == path) {
                continue;
            }
            let (file, mut functions) = (code.files.len(), Vec::new());
            for extent in extents {
                let first = LocationId(code.locations.len());
                let walked = Function { file, text, extent: extent.clone(), first }.outline();
                code.locations.extend(walked.locations);
                mentions.extend(walked.mentions);
                functions.push((extent, first));
            }
            code.files.push(File { path: path.into(), text: text.into(), functions });
            mentions.extend(code.add_constants(file));
        }
        code.resolve(mentions);
        code
    }

    /// Every edit at the locations that are wanted, sorted by their hosts.
    pub fn edits(&self, is_wanted: &dyn Fn(LocationId) -> bool) -> Vec<Edit> {
        let mut edits = self.edits_of_constants(is_wanted);
        for (at, File { text, functions, .. }) in self.files.iter().enumerate() {
            let has_any = |(extent, first): &&(Range<usize>, LocationId)| {
                let own = (first.0..).zip(&self.locations[first.0..]);
                let mut own = own.take_while(|(_, it)| it.file == at && it.function == *extent);
                own.any(|(id, _)| is_wanted(LocationId(id)))
            };
            let wanted = Vec::from_iter(functions.iter().filter(has_any));
            if !wanted.is_empty() {
                let around = facts::FileFacts::of(text, functions.iter().map(|it| it.0.clone()));
                for (extent, first) in wanted.into_iter().cloned() {
                    edits.extend(
                        Function { file: at, text, extent, first }.edits(&around, is_wanted),
                    );
                }
            }
        }
        let key = |it: &Edit| (it.host, it.range.start, it.range.end, it.text.clone());
        edits.sort_by_cached_key(|it| (key(it), it.kind));
        edits.dedup_by_key(|it| key(it));
        edits
    }

    /// Whether an edit leaves its host valid syntax. One that does not would hide every other error.
    pub fn parses(&self, edit: &Edit) -> bool {
        let (Host { file, start, end, form }, range) = (edit.host, &edit.range);
        let text = &self.files[file].text;
        let code = [&text[start..range.start], &edit.text, &text[range.end..end]].concat();
        let code = if form == Form::Statement { format!("{{{code}\n}}") } else { code };
        syn::parse_str::<syn::Expr>(&function::parsable(&code)).is_ok()
    }

    /// How many tokens an edit removes or adds, whichever is more. An operator counts as one, and
    /// a way to return as several: a new one may hide a failure whose cause is still there.
    pub fn size(&self, edit: &Edit) -> usize {
        let ([old, new], changes) = self.tokens_of(edit);
        let exits =
            |words: &[String]| words.iter().filter(|it| EXITS.contains(&it.as_str())).count();
        let tokens: usize =
            changes.iter().map(|it| it.old_range().len().max(it.new_range().len())).sum();
        match edit.kind {
            Kind::Operator => 1,
            _ => tokens + SIZE_OF_AN_EXIT * exits(&new).abs_diff(exits(&old)),
        }
    }

    /// What decides between edits of one size that do as well. The least is shown.
    pub fn rarity(&self, edit: &Edit) -> (Kind, usize) {
        let old = &self.files[edit.host.file].text[edit.range.clone()];
        (edit.kind, expressions::rank_of(old, &edit.text))
    }

    /// The tokens that an edit replaces, its own, and how those differ.
    fn tokens_of(&self, edit: &Edit) -> ([Vec<String>; 2], Vec<similar::DiffOp>) {
        let words = |code| Vec::from_iter(tokens(code).into_iter().flatten().map(|it| it.meaning));
        let [old, new] =
            [&self.files[edit.host.file].text[edit.range.clone()], &edit.text].map(words);
        let mut changes = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
        changes.retain(|it| it.tag() != similar::DiffTag::Equal);
        ([old, new], changes)
    }

    /// What is equal for edits that add the same check to one function, as an overflow or an index often has a twin.
    pub fn likeness(&self, edit: &Edit) -> Option<impl Ord + use<>> {
        let adds_a_check =
            matches!(edit.kind, Kind::Arithmetic | Kind::Guard) && !edit.range.is_empty();
        let ([_, new], changes) = adds_a_check.then(|| self.tokens_of(edit))?;
        let added = Vec::from_iter(changes.iter().flat_map(|it| new[it.new_range()].to_vec()));
        Some((edit.host.file, self.locations[edit.location.0].function.start, added))
    }

    /// The locations that come after one in its function.
    pub fn following(&self, location: LocationId) -> impl Iterator<Item = LocationId> {
        let own = &self.locations[location.0];
        let later = (location.0..).zip(&self.locations[location.0..]).skip(1);
        later
            .take_while(|(_, it)| (it.file, &it.function) == (own.file, &own.function))
            .map(|(at, _)| LocationId(at))
    }

    /// The text of each file that some edits change, before and after.
    pub fn patched(&self, edits: &[&Edit]) -> BTreeMap<PathBuf, [String; 2]> {
        let of_file = |(at, File { path, text, .. }): (usize, &File)| {
            let own = edits.iter().filter(|it| it.host.file == at);
            let own = Vec::from_iter(own.map(|it| (with_its_lines(text, it), it.text.clone())));
            (!own.is_empty()).then(|| (path.clone(), [text.clone(), util::apply_edits(text, own)]))
        };
        self.files.iter().enumerate().filter_map(of_file).collect()
    }

    pub fn path_of(&self, location: LocationId) -> &Path {
        &self.files[self.locations[location.0].file].path
    }

    /// The number of a location's first line, and that line.
    pub fn line_of(&self, location: LocationId) -> (usize, &str) {
        let Location { file, extent, .. } = &self.locations[location.0];
        let text = &self.files[*file].text;
        let start = text[..extent.start].rfind('\n').map_or(0, |at| at + 1);
        (1 + text[..start].matches('\n').count(), text[start..].lines().next().unwrap_or_default())
    }

    /// The source from a line and a column, both counted from one, to the end of that line.
    pub fn text_at(&self, path: &Path, line: usize, column: usize) -> Option<&str> {
        let (file, offset) = self.offset(path, line, column)?;
        self.files[file].text[offset..].lines().next()
    }

    /// The innermost location of a function around a line and a column.
    pub fn location_at(&self, path: &Path, line: usize, column: usize) -> Option<LocationId> {
        let (file, offset) = self.offset(path, line, column)?;
        self.locations
            .iter()
            .rposition(|it| {
                it.file == file && it.form != Form::Constant && it.extent.contains(&offset)
            })
            .map(LocationId)
    }

    fn offset(&self, path: &Path, line: usize, column: usize) -> Option<(usize, usize)> {
        let file = self.files.iter().position(|it| it.path == path)?;
        let text = &self.files[file].text;
        let start: usize =
            text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        Some((file, start + text[start..].char_indices().nth(column.checked_sub(1)?)?.0))
    }
}

/// What an edit replaces. A statement that is deleted takes its lines with it, if it has them to itself.
fn with_its_lines(text: &str, Edit { range, text: new, .. }: &Edit) -> Range<usize> {
    let start = text[..range.start].trim_end_matches([' ', '\t']);
    let rest = text[range.end..].trim_start_matches([' ', '\t', '\r']);
    match new.is_empty() && start.ends_with('\n') && rest.starts_with('\n') {
        true => start.len()..text.len() - rest.len() + 1,
        false => range.clone(),
    }
}
