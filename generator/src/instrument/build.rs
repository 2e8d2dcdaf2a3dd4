//! Compiles the crate with probes, again after each weakening, until rustc accepts it.

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow};

use super::culprit::{Culprit, Weakenings};
use super::extension::HarnessExtension;
use super::fallback::fall_back;
use super::pieces::{HarnessPieces, harness_pieces};
use super::probed_source::ProbedSource;
use super::runtime::Runtime;
use crate::model::{Function, Place};
use crate::plan::{Planner, TestPlan};
use crate::project::{self, BuildVariant, Diagnostic, Invocation, Mirror, Unit};

/// rustc reports one phase's errors at a time, and each function has four steps to fall.
const MOST_ATTEMPTS: usize = 32;

pub struct Build {
    pub library: PathBuf,
    /// The same code as a library for test programs to link, if that was asked for.
    pub rlib: PathBuf,
    /// The calls that have no harness, by their index, each with rustc's reason.
    pub rejected: BTreeMap<usize, String>,
    /// The compiled text of each file, which a panic's column refers to.
    pub texts: BTreeMap<PathBuf, String>,
    pub has_unsafe_code: bool,
    /// The probe runtime, which a test program with probes has to link.
    pub runtime: Runtime,
    /// The variant that keeps the crate's secrets out of the library, if it has any.
    pub masked: Option<BuildVariant>,
}

impl Build {
    /// The source from a line and a column onwards.
    pub fn code_at(&self, place: &Place, column: usize) -> Option<&str> {
        let line = self.texts.get(&place.file)?.lines().nth(place.line.checked_sub(1)?)?;
        Some(&line[line.char_indices().nth(column.checked_sub(1)?)?.0..])
    }
}

/// A call whose results cannot be looked into is changed to look at less.
pub fn build_with_probes(
    unit: &Unit,
    planner: Planner,
    plan: &mut TestPlan,
    extension: &mut dyn HarnessExtension,
    runtime: Runtime,
    is_linkable: bool,
    masked: Option<BuildVariant>,
) -> Result<Build> {
    let invocation = &BuildVariant::apply_any(masked.as_ref(), unit, &unit.invocation)?;
    let mirror = Mirror::new(unit.folder.join("shadow"), invocation)?;
    let folder = unit.folder.join("probed");
    let name = unit.crate_name();
    let library = folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
    let rlib = folder.join(format!("lib{name}.rlib"));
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
    // The harness is most of the code, so a probe that was rejected is tried again without it.
    let mut has_harness = true;
    for _ in 0..MOST_ATTEMPTS {
        let harness = match has_harness {
            true => harness_pieces(unit, plan, extension, &weakenings),
            false => HarnessPieces::new(),
        };
        let probed_source = ProbedSource::new(unit, planner, harness, &weakenings, &preconditions);
        probed_source.texts().try_for_each(|(path, text)| mirror.write(path, text))?;
        let bytes: usize = probed_source.texts().map(|(_, text)| text.len()).sum();
        log::info!(
            "the crate has {} KiB {} its harness",
            bytes >> 10,
            if has_harness { "with" } else { "without" }
        );

        let mut rustc = rustc_with_probes(&mirror, unit, invocation, &runtime);
        rustc.arg("--out-dir").arg(&folder).args(is_linkable.then_some("--crate-type=rlib"));
        rustc.args((!has_harness).then_some("--emit=metadata"));
        errors = project::compile(rustc, &unit.invocation)?;
        errors.retain(|said| said.is_error);
        if errors.is_empty() && !has_harness {
            has_harness = true;
            continue;
        } else if errors.is_empty() {
            let texts =
                probed_source.texts().map(|(path, text)| (path.into(), text.into())).collect();
            let has_unsafe_code = planner.sources.files.values().any(|file| file.has_unsafe_code);
            return Ok(Build {
                library,
                rlib,
                rejected: weakenings.rejected_calls,
                texts,
                has_unsafe_code,
                runtime,
                masked,
            });
        }
        log::info!("rustc rejects {} places", errors.len());
        for error in &errors {
            log::debug!("{}", error.message);
            // The probes in a precondition may be at fault, so it is blamed only once they have
            // been weakened.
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
        let is_in_the_harness = |error: &Diagnostic| {
            let culprit = error.places.iter().find_map(|place| probed_source.culprit(place));
            culprit.is_some_and(|culprit| !culprit.is_a_probe())
        };
        has_harness = errors.iter().all(is_in_the_harness);
        if !fall_back(&errors, &probed_source, plan, extension, &mut weakenings, &preconditions)? {
            break;
        }
    }
    let said: String = errors.iter().take(5).map(|error| error.rendered.as_str()).collect();
    Err(anyhow!("{said}").context(format!("`{}` does not compile with probes", unit.crate_name())))
}

/// rustc for the copy with probes: optimised, but with the checks of the test profile.
fn rustc_with_probes(
    mirror: &Mirror,
    unit: &Unit,
    invocation: &Invocation,
    runtime: &Runtime,
) -> Command {
    let mut rustc = mirror.rustc(invocation);
    rustc.args(["--crate-name", &unit.crate_name(), "--crate-type=cdylib", "--cap-lints=allow"]);
    rustc.args(["-Copt-level=2", "-Cpanic=unwind", "-Cdebuginfo=0", "-Cstrip=debuginfo"]);
    rustc.arg(format!("-Cdebug-assertions={}", unit.debug_assertions));
    rustc.arg(format!("-Coverflow-checks={}", unit.overflow_checks));
    runtime.link(&mut rustc);
    // Cargo's folders get longer names here, so that a result that depends on them fails to verify.
    for (name, folder) in &unit.invocation.environment {
        let is_replaced = invocation.substitutes.variables.contains_key(name);
        if (name == "CARGO_MANIFEST_DIR" || name == "OUT_DIR") && !is_replaced {
            rustc.env(name, format!("{folder}/."));
        }
    }
    rustc
}
