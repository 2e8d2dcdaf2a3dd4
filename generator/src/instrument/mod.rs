//! Stage 4: compiles a copy of the crate, with probes and a harness, into a library.
//!
//! Where rustc rejects a probe or a piece of harness, that place alone falls back to a weaker
//! form and the crate is compiled again.

mod harness;
mod inventory;
mod machine;
mod mirror;
mod probed_source;
mod runtime;
mod statics;

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

use anyhow::{Result, anyhow};

pub use inventory::{Entry, Inventory};
pub use mirror::Mirror;
use probed_source::{Culprit, ProbedSource, Spot, Strength, Weakenings};
pub use runtime::Runtime;

use crate::catalogue::Function;
use crate::error::Exit;
use crate::plan::{Planner, ResultShape, TestPlan};
use crate::project::{self, Diagnostic, Unit};
use crate::source::Place;
use crate::variant::Variant;

/// rustc reports one phase's errors at a time, and each function has four steps to fall.
const MOST_ATTEMPTS: usize = 16;

pub struct Build {
    pub library: PathBuf,
    /// The same for a test program to link, if that was asked for.
    pub rlib: PathBuf,
    /// The calls that have no harness, by their index, each with rustc's reason.
    pub rejected: BTreeMap<usize, String>,
    /// The compiled text of each file, which a panic's column refers to.
    pub texts: BTreeMap<PathBuf, String>,
    has_unsafe_code: bool,
    /// What keeps the crate's secrets out of the library, if it has any.
    pub masked: Option<Variant>,
}

impl Build {
    pub fn has_unsafe_code(&self) -> bool {
        self.has_unsafe_code
    }

    /// The source from a line and a column onwards.
    pub fn code_at(&self, place: &Place, column: usize) -> Option<&str> {
        let line = self.texts.get(&place.file)?.lines().nth(place.line.checked_sub(1)?)?;
        Some(&line[line.char_indices().nth(column.checked_sub(1)?)?.0..])
    }
}

/// A call whose results cannot be looked into is changed to look at less.
pub fn build(
    unit: &Unit,
    planner: Planner,
    plan: &mut TestPlan,
    runtime: &Runtime,
    is_linkable: bool,
    masked: Option<Variant>,
) -> Result<Build> {
    let invocation = &Variant::apply_any(masked.as_ref(), unit, &unit.invocation)?;
    let mirror = Mirror::new(unit.folder.join("shadow"), invocation)?;
    let (folder, name) = (unit.folder.join("probed"), unit.crate_name());
    let (library, rlib) = (
        folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")),
        folder.join(format!("lib{name}.rlib")),
    );
    let mut weakenings = Weakenings::default();
    let mut errors = Vec::new();
    let stated: Vec<_> = planner.user_rules.preconditions().collect();
    let preconditions = stated.iter().map(|(at, stated)| {
        let Function { place, name, .. } = &planner.catalogue.functions[at.0];
        let spot = planner.sources.position(place, name).map(|at| (place.file.clone(), at));
        let spot = spot.ok_or_else(|| {
            stated.mistake(format!("`{name}` is made by a macro, so it can have no precondition"))
        });
        Ok((spot?, stated.rule.as_str()))
    });
    let preconditions = preconditions.collect::<Result<Vec<_>>>()?;
    for _ in 0..MOST_ATTEMPTS {
        let probed_source = ProbedSource::new(unit, planner, plan, &weakenings, &preconditions);
        probed_source.texts().try_for_each(|(path, text)| mirror.write(path, text))?;

        let mut rustc = mirror.rustc(invocation);
        rustc.args([
            "--crate-name",
            &unit.crate_name(),
            "--crate-type=cdylib",
            "--cap-lints=allow",
        ]);
        rustc.args(["-Copt-level=2", "-Cpanic=unwind", "-Cdebuginfo=0", "-Cstrip=debuginfo"]);
        rustc.arg(format!("-Cdebug-assertions={}", unit.debug_assertions));
        rustc.arg(format!("-Coverflow-checks={}", unit.overflow_checks));
        runtime.link(&mut rustc);
        // The same folders by longer names, so that a result that depends on them fails to verify.
        for (name, folder) in &unit.invocation.environment {
            let is_replaced = invocation.substitutes.variables.contains_key(name);
            if (name == "CARGO_MANIFEST_DIR" || name == "OUT_DIR") && !is_replaced {
                rustc.env(name, format!("{folder}/."));
            }
        }
        rustc.arg("--out-dir").arg(&folder).args(is_linkable.then_some("--crate-type=rlib"));
        errors = project::compile(rustc, &unit.invocation)?;
        errors.retain(|said| said.is_error);
        if errors.is_empty() {
            let texts =
                probed_source.texts().map(|(path, text)| (path.into(), text.into())).collect();
            let has_unsafe_code = planner.sources.files.values().any(|file| file.has_unsafe_code);
            return Ok(Build {
                library,
                rlib,
                rejected: weakenings.rejected_calls,
                texts,
                has_unsafe_code,
                masked,
            });
        }
        for error in &errors {
            // It may be the probes in a precondition that are at fault, so those go first.
            if let Some(Culprit::Precondition(at)) =
                error.places.iter().find_map(|place| probed_source.culprit(place))
                && weakenings.functions.contains_key(&preconditions[at].0)
            {
                return Err(stated[at].1.mistake(format!(
                    "the precondition of `{}` does not compile: {}",
                    planner.catalogue.functions[stated[at].0.0].name, error.message
                )));
            }
        }
        let is_about_machine = |error: &&Diagnostic| {
            error.places.iter().find_map(|place| probed_source.culprit(place))
                == Some(Culprit::Machine)
        };
        if let Some((machine, error)) =
            plan.machine.as_ref().zip(errors.iter().find(is_about_machine))
        {
            return Err(Exit::Usage.because(
                format!("`{}` cannot be explored: {}", machine.name, error.message),
                "it has to be `Clone + Eq + Hash` with the types that sbst chose; wrap it in a struct that gives them",
            ));
        }
        if !fall_back(&errors, &probed_source, plan, &mut weakenings, &preconditions) {
            break;
        }
    }
    let said: String = errors.iter().take(5).map(|error| error.rendered.as_str()).collect();
    Err(anyhow!("{said}").context(format!("`{}` does not compile with probes", unit.crate_name())))
}

/// Weakens each culprit by one step. Returns whether there was anything left to weaken.
fn fall_back(
    errors: &[Diagnostic],
    probed_source: &ProbedSource,
    plan: &mut TestPlan,
    weakenings: &mut Weakenings,
    preconditions: &[(Spot, &str)],
) -> bool {
    let mut blamed: BTreeMap<Culprit, (BTreeSet<usize>, &str)> = BTreeMap::new();
    for error in errors {
        let Some(culprit) = error.places.iter().find_map(|place| probed_source.culprit(place))
        else {
            continue;
        };
        let inside = error
            .places
            .iter()
            .filter(|place| probed_source.culprit(place).as_ref() == Some(&culprit));
        let lines: Vec<_> = inside.map(|place| place.line).collect();
        blamed.entry(culprit).or_insert((BTreeSet::new(), &error.message)).0.extend(lines);
    }
    // An error that names no probe can still come from a wrapped macro, such as by its depth.
    if blamed.is_empty() {
        return !std::mem::replace(&mut weakenings.no_fragments, true);
    }
    let mut reasons = BTreeMap::new();
    // From the last, so that removing a way does not renumber those still to come.
    for (culprit, (lines, message)) in blamed.into_iter().rev() {
        match culprit {
            Culprit::Function(spot) => weakenings.functions.entry(spot).or_default().weaken(lines),
            Culprit::Precondition(at) => {
                weakenings.functions.entry(preconditions[at].0.clone()).or_default().weaken(lines)
            }
            Culprit::Attribute(spot) => drop(weakenings.functions.insert(spot, Strength::Absent)),
            Culprit::TypeRecipe(id) => plan.recipes.by_type[id.0].makers.clear(),
            Culprit::Maker(id, at) => drop(plan.recipes.by_type[id.0].makers.remove(at)),
            Culprit::Step(id, at) => drop(plan.recipes.by_type[id.0].steps.remove(at)),
            Culprit::Machine => {}
            Culprit::Fields => plan.machine.iter_mut().for_each(|machine| machine.fields.clear()),
            Culprit::Fragment(spot) => drop(weakenings.fragments.insert(spot)),
            Culprit::Call(at, one) => match &mut plan.calls[at].variations[one].result {
                ResultShape::Opaque => {
                    plan.calls[at].variations.remove(one);
                    reasons.insert(at, message);
                }
                // The result is then seen through `Debug` alone.
                closer => *closer = ResultShape::Opaque,
            },
        }
    }
    plan.recipes.prune();
    for (at, call) in plan.calls.iter_mut().enumerate() {
        call.variations.retain(|one| plan.recipes.can_build(&one.application));
        if call.variations.is_empty() {
            let reason = reasons.get(&at).unwrap_or(&"no way to build its arguments compiles");
            weakenings.rejected_calls.entry(at).or_insert_with(|| reason.to_string());
        }
    }
    true
}
