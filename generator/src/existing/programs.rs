//! The programs that have a crate's generated tests, and how they are compiled.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::generated::{GeneratedFiles, index};
use crate::analysis::{has_word, lex};
use crate::project::{self, Diagnostic, Invocation, Project, Revisions, TEST_TARGET, Tests, Unit};

/// How to compile each program that has generated tests in it.
pub fn programs(
    project: &Project,
    unit: &Unit,
    generated: &GeneratedFiles,
) -> Result<Vec<Invocation>> {
    let index = project::api_index(unit);
    let (api, inside): (Vec<_>, Vec<_>) =
        generated.remaining().partition(|(_, file, _)| file.index == index);
    let api = (!api.is_empty()).then(|| {
        without_cargo(unit, generated)?
            .map_or_else(|| project.test(unit, Tests::Target(TEST_TARGET)), Ok)
    });
    api.into_iter().chain((!inside.is_empty()).then(|| project.test(unit, Tests::Inside))).collect()
}

/// Compiles the tests of the public API early, so that the audit finds them compiled. It is the
/// audit that reports any error.
pub fn compile_ahead(unit: &Unit, generated: &GeneratedFiles) {
    let index = project::api_index(unit);
    if generated.remaining().any(|(_, file, _)| file.index == index)
        && let Ok(Some(program)) = without_cargo(unit, generated)
    {
        let _ = compile_as_it_is(unit, generated, &program);
    }
}

/// Compiles a program against the real crate.
pub(super) fn compile_as_it_is(
    unit: &Unit,
    generated: &GeneratedFiles,
    program: &Invocation,
) -> Result<(PathBuf, Vec<Diagnostic>)> {
    let revisions = revisions(unit, generated, program);
    project::compile_existing_tests(unit, "real", program, &revisions, |_| ())
}

/// The files as they will be, but for those of other shards, which may not be there yet.
pub fn revisions(unit: &Unit, generated: &GeneratedFiles, program: &Invocation) -> Revisions {
    let mut revisions = generated.revisions.clone();
    let index = project::api_index(unit);
    let inputs: BTreeSet<_> = program.files().collect();
    let is_missing = |module: &str| {
        let file = index.with_file_name(format!("{module}.rs"));
        file.exists() && !inputs.contains(&file)
    };
    let declared = index::with_modules(&generated.index_with(&index, &[], ""), &[], is_missing);
    revisions.insert(index, Some(declared));
    revisions.extend(generated.foreign.keys().map(|path| (path.clone(), Some(String::new()))));
    revisions
}

/// How to compile the tests of the public API, unless only cargo can tell.
fn without_cargo(unit: &Unit, generated: &GeneratedFiles) -> Result<Option<Invocation>> {
    let direct = project::api_tests(unit)?;
    let needs_cargo = direct.inputs.iter().any(|path| {
        path.is_dir() || generated.text(path).is_some_and(|text| needs_cargo(unit, &text))
    });
    Ok((!needs_cargo).then_some(direct))
}

/// Whether someone has made a test use what sbst's own never do.
fn needs_cargo(unit: &Unit, text: &str) -> bool {
    let dependencies = unit.package.dependencies.iter();
    let for_tests =
        dependencies.filter(|one| one.kind == cargo_metadata::DependencyKind::Development);
    let names = for_tests.map(|one| one.rename.as_ref().unwrap_or(&one.name).replace('-', "_"));
    let names: Vec<_> = names.collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    lex(text).is_none_or(|tokens| has_word(tokens, &names))
        || ["#[path", "include!", "include_", "env!"].iter().any(|words| text.contains(words))
}
