//! Compiles the crate with probes, again after each weakening, until rustc accepts it.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow};

use super::culprit::{Culprit, Spot, Strength, Weakenings};
use super::estimate::{self, Estimate, Optimisation};
use super::extension::HarnessExtension;
use super::fallback::{Blame, fall_back};
use super::linker;
use super::pieces::{self, HarnessPieces, harness_pieces};
use super::preconditions::Preconditions;
use super::probed_source::ProbedSource;
use super::runtime::Runtime;
use crate::codegen::harness;
use crate::model::Place;
use crate::plan::{Planner, TestPlan};
use crate::project::{BuildVariant, Compilation, Invocation, Memo, Mirror, Unit};
use crate::schedule::Schedule;

/// A backstop. Each attempt that fails weakens something, and most crates need one to three.
const MOST_ATTEMPTS: usize = 32;
/// The time is only an estimate, so a harness is not cut if this share of it fits.
const NEARLY_ALL: f64 = 0.9;

/// What a crate is built with.
pub struct Ingredients<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub runtime: Runtime,
    /// Whether test programs will link it.
    pub is_linkable: bool,
    pub masked: Option<BuildVariant>,
    pub schedule: Schedule<'a>,
}

pub struct Build {
    pub library: PathBuf,
    /// The same code as a library for test programs to link, if that was asked for.
    pub rlib: PathBuf,
    /// The calls that have no harness, by their index, each with rustc's reason.
    pub rejected: BTreeMap<usize, String>,
    /// The compiled text of each file, which a panic's column refers to.
    pub texts: BTreeMap<PathBuf, String>,
    /// How many lines each file has before its harness.
    own_lines: BTreeMap<PathBuf, usize>,
    pub has_unsafe_code: bool,
    /// The probe runtime, which a test program with probes has to link.
    pub runtime: Runtime,
    /// The variant that keeps the crate's secrets out of the library, if it has any.
    pub masked: Option<BuildVariant>,
}

impl Build {
    pub fn is_in_the_harness(&self, place: &Place) -> bool {
        self.own_lines.get(&place.file).is_some_and(|&lines| place.line > lines)
    }

    /// The source from a line and a column onwards.
    pub fn code_at(&self, place: &Place, column: usize) -> Option<&str> {
        let line = self.texts.get(&place.file)?.lines().nth(place.line.checked_sub(1)?)?;
        Some(&line[line.char_indices().nth(column.checked_sub(1)?)?.0..])
    }
}

/// What rustc rejects is weakened in the `plan`, and what there is no time for is postponed.
pub fn build_with_probes(
    Ingredients { unit, planner, runtime, is_linkable, masked, schedule }: Ingredients,
    plan: &mut TestPlan,
    extension: &mut dyn HarnessExtension,
) -> Result<Build> {
    let invocation = &BuildVariant::apply_any(masked.as_ref(), unit, &unit.invocation)?;
    let mirror = Mirror::new(unit.folder.join("shadow"), invocation)?;
    unit.generated_test_code().try_for_each(|file| mirror.write(file, ""))?;
    let folder = unit.folder.join(linker::OUTPUT_FOLDER);
    let name = unit.crate_name();
    let outputs = [format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"), format!("lib{name}.rlib")];
    let outputs = outputs.map(|file| folder.join(file));
    let preconditions = Preconditions::find(planner)?;
    let files = &planner.sources.files;
    let mut estimate = Estimate::new(schedule, estimate::source_bytes(planner));
    let mut weakenings = Weakenings::default();
    let mut errors = Vec::new();
    for attempt in 0..MOST_ATTEMPTS {
        let is_whole = weakenings.suspects.is_none();
        let harness = |plan: &TestPlan| harness_pieces(unit, plan, extension, &weakenings);
        let harness = match is_whole {
            true => harness_that_fits(planner, plan, harness, estimate.most_harness_bytes()),
            false => HarnessPieces::new(),
        };
        let bytes = pieces::bytes(&harness);
        let source = ProbedSource::new(unit, planner, harness, &weakenings, &preconditions.code);
        source.texts().try_for_each(|(path, text)| mirror.write(path, text))?;

        let optimisation = match estimate.optimisation(bytes) {
            Optimisation::Full | Optimisation::Local if planner.catalogue.is_compared => {
                Optimisation::Light
            }
            chosen => chosen,
        };
        log::info!("the harness has {} KiB, and the optimisation is {optimisation:?}", bytes >> 10);
        let mut rustc = rustc_with_probes(&mirror, unit, invocation);
        rustc.args(optimisation.flags()).arg("--out-dir").arg(&folder);
        runtime.link(&mut rustc, &weakenings.undefined);
        if weakenings.filters_exports {
            linker::install(&mut rustc, invocation)?;
        }
        rustc.args(is_linkable.then_some("--crate-type=rlib"));
        rustc.args((!is_whole).then_some("--emit=metadata"));
        let name_of_attempt = &format!("probed-{attempt}");
        let memo = Memo {
            unit,
            mirror: &mirror,
            name: name_of_attempt,
            outputs: &outputs,
            // Inlining decides which allocations count as steps, and a search by steps must repeat.
            may_be_incremental: schedule.is_by_the_clock(),
        };
        let compiled = memo.compile(rustc, &unit.invocation, estimate.patience(optimisation))?;
        let Some(Compilation { said, time }) = compiled else {
            estimate.note_running_over();
            continue;
        };
        errors = said.into_iter().filter(|said| said.is_error).collect();
        if weakenings.mend_link(&errors) {
            continue;
        } else if errors.is_empty() && is_whole {
            let [library, rlib] = outputs;
            return Ok(Build {
                library,
                rlib,
                rejected: weakenings.rejected_calls,
                texts: source.texts().map(|(path, text)| (path.into(), text.into())).collect(),
                own_lines: files
                    .iter()
                    .map(|(path, file)| (path.clone(), file.text.lines().count()))
                    .collect(),
                has_unsafe_code: files.values().any(|file| file.has_unsafe_code),
                runtime,
                masked,
            });
        } else if errors.is_empty() {
            weakenings.suspects = None;
            continue;
        } else if is_whole {
            estimate.note_check(bytes, time);
        }
        log::info!("rustc rejects {} places", errors.len());
        // A probe may have several steps to fall, and each then takes little more than `cargo check`.
        let blame = Blame::of(&errors, &source);
        weakenings.suspects = suspects(&blame, &preconditions, &weakenings)?;
        let code = &preconditions.code;
        if !fall_back(blame, planner.catalogue, plan, extension, &mut weakenings, code)? {
            break;
        }
    }
    let said: String = errors.iter().take(5).map(|error| error.rendered.as_str()).collect();
    Err(anyhow!("{said}").context(format!("`{name}` does not compile with probes")))
}

/// The harness of the plan, once that has been cut down to so many bytes, or as far as it can be.
fn harness_that_fits(
    planner: Planner,
    plan: &mut TestPlan,
    harness_of: impl Fn(&TestPlan) -> HarnessPieces,
    most_bytes: Option<usize>,
) -> HarnessPieces {
    loop {
        let harness = harness_of(plan);
        let share = most_bytes.map_or(1.0, |most| most as f64 / pieces::bytes(&harness) as f64);
        if share >= NEARLY_ALL || !planner.postpone(plan, 1.0 - share) {
            return harness;
        }
    }
}

/// The functions whose probes the errors are blamed on, unless they are all in the harness.
fn suspects(
    blame: &Blame,
    preconditions: &Preconditions,
    weakenings: &Weakenings,
) -> Result<Option<BTreeSet<Spot>>> {
    let mut suspects = blame.unexplained.map(|_| BTreeSet::new());
    for (culprit, (_, message)) in &blame.culprits {
        let spot = match culprit {
            Culprit::Function(spot) | Culprit::Attribute(spot) => Some(spot),
            &Culprit::Precondition(at) => {
                // The probes in it may be at fault, so it is blamed only once they have been weakened.
                let spot = &preconditions.code[at].0;
                let strength = weakenings.functions.get(spot);
                if !matches!(strength, None | Some(Strength::PlainCalls)) {
                    return Err(preconditions.mistake(at, message));
                }
                Some(spot)
            }
            Culprit::Fragment(_) => None,
            _ => continue,
        };
        suspects.get_or_insert_with(BTreeSet::new).extend(spot.cloned());
    }
    Ok(suspects)
}

/// rustc for the copy with probes, which has the checks of the test profile.
fn rustc_with_probes(mirror: &Mirror, unit: &Unit, invocation: &Invocation) -> Command {
    let mut rustc = mirror.rustc(invocation);
    rustc.args(["--crate-name", &unit.crate_name(), "--crate-type=cdylib", "--cap-lints=allow"]);
    rustc.args(["-Cpanic=unwind", "-Cdebuginfo=0", "-Cstrip=debuginfo"]);
    rustc.args(["--cfg", harness::CFG]).args(unit.has_test_code.then_some("--cfg=test"));
    // Their default depends on the optimisation, and that of overflow checks on them.
    rustc.arg(format!("-Cdebug-assertions={}", invocation.has_debug_assertions()));
    // Cargo's folders get longer names here, so that a result that depends on them fails to verify.
    for (name, folder) in &unit.invocation.environment {
        let is_replaced = invocation.substitutes.variables.contains_key(name);
        if (name == "CARGO_MANIFEST_DIR" || name == "OUT_DIR") && !is_replaced {
            rustc.env(name, format!("{folder}/."));
        }
    }
    rustc
}
