//! The text of the crate with the attribute before every `fn`, and the harness appended.
//!
//! Nothing is inserted on a line of its own before the end of a file, so line numbers stay true.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::extension::HarnessExtension;
use crate::analysis::SourceFile;
use crate::codegen::harness;
use crate::model::{ItemPath, TypeRecipeId};
use crate::plan::{Planner, TestPlan};
use crate::project::{DiagnosticPlace, Unit};

/// A file, and the index of one of its functions or fragments.
pub type Spot = (PathBuf, usize);

/// Something that sbst added, and that an error can be blamed on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    /// The probes in a function.
    Function(Spot),
    /// The attribute itself, which the macro around it may not accept.
    Attribute(Spot),
    Fragment(Spot),
    /// A precondition of a function, by its index among all of them.
    Precondition(usize),
    /// The harness of the call with this index, and of its variation with that.
    Call(usize, usize),
    TypeRecipe(TypeRecipeId),
    /// One way to make a type recipe, by its index.
    Maker(TypeRecipeId, usize),
    Step(TypeRecipeId, usize),
    /// The piece of the harness's extension with this index.
    Extension(usize),
}

#[derive(Default)]
pub struct Weakenings {
    pub functions: BTreeMap<Spot, Strength>,
    pub fragments: BTreeSet<Spot>,
    pub no_fragments: bool,

    pub rejected_calls: BTreeMap<usize, String>,
}

/// How much a function's probes record.
#[derive(Default)]
pub enum Strength {
    #[default]
    Full,
    /// Outcomes but no distances, on these lines.
    FlatOn(BTreeSet<usize>),
    Flat,
    EntryOnly,
    Absent,
}

impl Strength {
    pub fn weaken(&mut self, lines: BTreeSet<usize>) {
        *self = match self {
            Self::Full => Self::FlatOn(lines),
            Self::FlatOn(known) if !lines.is_subset(known) => Self::FlatOn(&lines | known),
            Self::FlatOn(_) => Self::Flat,
            Self::Flat => Self::EntryOnly,
            Self::EntryOnly | Self::Absent => Self::Absent,
        };
    }

    /// The attribute up to its preconditions. `own_macros` are those of the crate's macros that the function may call.
    fn attribute(&self, own_macros: &str) -> Option<String> {
        let arguments = match self {
            Self::Full => String::new(),
            Self::FlatOn(lines) => {
                format!("flat({})", lines.iter().map(|n| format!("{n},")).collect::<String>())
            }
            Self::Flat => "flat".into(),
            Self::EntryOnly => "entry_only".into(),
            Self::Absent => return None,
        };
        Some(format!("#[crate::__sbst::probe({arguments} own({own_macros}) requires("))
    }
}

pub struct ProbedSource {
    files: BTreeMap<PathBuf, ProbedFile>,
}

struct ProbedFile {
    text: String,
    /// The bytes of each culprit. The ranges may nest.
    culprits: Vec<(Range<usize>, Culprit)>,
}

/// Replaces a range of the original. Its culprit, if any, extends to the original offset given.
struct Edit {
    range: Range<usize>,
    text: String,
    culprits: Vec<(Culprit, Option<usize>)>,
}

impl Edit {
    fn insert(at: usize, text: String, culprits: Vec<(Culprit, Option<usize>)>) -> Self {
        Self { range: at..at, text, culprits }
    }
}

impl ProbedSource {
    pub fn new(
        unit: &Unit,
        planner: Planner,
        plan: &TestPlan,
        extension: &dyn HarnessExtension,
        weakenings: &Weakenings,
        preconditions: &[(Spot, &str)],
    ) -> Self {
        let files = &planner.sources.files;
        let macros = planner.sources.macro_names();
        let mut edits: BTreeMap<&Path, Vec<Edit>> = files
            .iter()
            .map(|(path, file)| {
                (path.as_path(), probes(path, file, &macros, weakenings, preconditions))
            })
            .collect();
        let root = unit.invocation.resolve(&unit.invocation.root);
        let end_of_root = (root.as_path(), files.get(&root).map_or(0, |file| file.text.len()));
        let mut append = |(path, offset): (&Path, usize), text: String, culprits| {
            if let (Some(edits), Some(file)) = (edits.get_mut(path), files.get(path)) {
                // A file may end in a comment.
                let start = if offset == file.text.len() { "\n" } else { " " };
                edits.push(Edit::insert(offset, format!("{start}{text}"), culprits));
            }
        };
        append(end_of_root, "extern crate sbst_probes as __sbst;".into(), Vec::new());
        for (home, pieces) in harness_pieces(unit, plan, extension, weakenings) {
            let end = planner.module_end(&home).map_or(end_of_root, |end| (end.file, end.offset));
            append(end, harness::opening(), Vec::new());
            pieces.into_iter().for_each(|(text, culprit)| append(end, text, vec![(culprit, None)]));
            append(end, harness::CLOSING.into(), Vec::new());
        }
        let files =
            edits.into_iter().map(|(path, edits)| (path.into(), apply(&files[path].text, edits)));
        Self { files: files.collect() }
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|(path, file)| (path.as_path(), file.text.as_str()))
    }

    /// The innermost culprit at a place.
    pub fn culprit(&self, place: &DiagnosticPlace) -> Option<Culprit> {
        let around = self.files.get(&place.file)?.culprits.iter().filter(|(range, culprit)| {
            // An error in the attribute's expansion also points at the attribute, but is the
            // probes' fault.
            range.contains(&place.bytes.start)
                && !(place.in_expansion && matches!(culprit, Culprit::Attribute(_)))
        });
        around.min_by_key(|(range, _)| range.len()).map(|(_, culprit)| culprit.clone())
    }
}

/// The harness's functions, by the module whose items they use.
fn harness_pieces(
    unit: &Unit,
    plan: &TestPlan,
    extension: &dyn HarnessExtension,
    weakenings: &Weakenings,
) -> BTreeMap<ItemPath, Vec<(String, Culprit)>> {
    let mut modules: BTreeMap<ItemPath, Vec<_>> = BTreeMap::new();
    for (at, call) in
        plan.calls.iter().enumerate().filter(|(at, _)| !weakenings.rejected_calls.contains_key(at))
    {
        let home = call.home.clone().unwrap_or_default();
        let module_path =
            [unit.crate_name()].into_iter().chain(home.0.clone()).collect::<Vec<_>>().join("::");
        let pieces = modules.entry(home).or_default();
        pieces.push((harness::call(at, call, &module_path), Culprit::Call(at, 0)));
        pieces.extend(
            (0..call.variations.len())
                .map(|one| (harness::variation(at, call, one), Culprit::Call(at, one))),
        );
    }
    for (at, type_recipe) in plan
        .recipes
        .by_type
        .iter()
        .enumerate()
        .filter(|(_, type_recipe)| !type_recipe.makers.is_empty())
    {
        let id = TypeRecipeId(at);
        let pieces = modules.entry(type_recipe.home.clone().unwrap_or_default()).or_default();
        pieces.push((harness::type_recipe(id, type_recipe), Culprit::TypeRecipe(id)));
        pieces.extend(
            (0..type_recipe.makers.len())
                .map(|at| (harness::maker(id, type_recipe, at), Culprit::Maker(id, at))),
        );
        pieces.extend(
            (0..type_recipe.steps.len())
                .map(|at| (harness::step(id, type_recipe, at), Culprit::Step(id, at))),
        );
    }
    for (at, (module, code)) in extension.pieces(&plan.recipes).into_iter().enumerate() {
        modules.entry(module).or_default().push((code, Culprit::Extension(at)));
    }
    modules
}

fn probes(
    path: &Path,
    file: &SourceFile,
    macros: &BTreeSet<String>,
    weakenings: &Weakenings,
    preconditions: &[(Spot, &str)],
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, function) in file.functions.iter().enumerate() {
        let spot = (path.to_owned(), at);
        let called = macros
            .iter()
            .filter(|name| file.text[function.extent.clone()].contains(&format!("{name}!")));
        let own_macros: String = called.map(|name| ItemPath::identifier(name) + ",").collect();
        if let Some(attribute) =
            weakenings.functions.get(&spot).unwrap_or(&Strength::Full).attribute(&own_macros)
        {
            let start = function.extent.start;
            let culprits = vec![
                (Culprit::Attribute(spot.clone()), None),
                (Culprit::Function(spot.clone()), Some(function.extent.end)),
            ];
            edits.push(Edit::insert(start, attribute, culprits));
            for (at, (_, code)) in
                preconditions.iter().enumerate().filter(|(_, (of, _))| *of == spot)
            {
                edits.push(Edit::insert(
                    start,
                    format!("{code},"),
                    vec![(Culprit::Precondition(at), None)],
                ));
            }
            edits.push(Edit::insert(start, "))] ".into(), Vec::new()));
        }
    }
    for (at, inside) in file.fragments.iter().enumerate() {
        let spot = (path.to_owned(), at);
        if !weakenings.no_fragments && !weakenings.fragments.contains(&spot) {
            let culprits = vec![(Culprit::Fragment(spot), Some(inside.end))];
            edits.push(Edit::insert(
                inside.start,
                "crate::__sbst::probe_fragment!{".into(),
                culprits,
            ));
            edits.push(Edit::insert(inside.end, "}".into(), Vec::new()));
        }
    }
    // The user's own annotation would probe the function first if its `probes` feature were on.
    for range in file.annotations.iter().cloned() {
        let breaks = "\n".repeat(file.text[range.clone()].matches('\n').count());
        edits.push(Edit { range, text: format!("allow(){breaks}"), culprits: Vec::new() });
    }
    edits
}

fn apply(original: &str, mut edits: Vec<Edit>) -> ProbedFile {
    edits.sort_by_key(|edit| edit.range.start);
    let mut text = String::new();
    let mut copied = 0;
    // Where each edit ends, in the original and in the new text.
    let mut ends = Vec::new();
    for edit in &edits {
        text += &original[copied..edit.range.start];
        text += &edit.text;
        copied = edit.range.end;
        ends.push((copied, text.len()));
    }
    text += &original[copied..];
    let moved = |offset: usize| {
        let (old, new) =
            ends[..ends.partition_point(|(end, _)| *end < offset)].last().unwrap_or(&(0, 0));
        new + offset - old
    };
    let mut culprits = Vec::new();
    for (edit, &(_, end)) in edits.into_iter().zip(&ends) {
        let start = end - edit.text.len();
        culprits.extend(
            edit.culprits
                .into_iter()
                .map(|(culprit, until)| (start..until.map_or(end, moved), culprit)),
        );
    }
    ProbedFile { text, culprits }
}
