//! Keeps what all the reruns of a test agree on, so that no test is flaky.

use sbst::abi::SideEffect;

use super::consensus::Consensus;
use crate::execute::{Hazard, Reruns};
use crate::model::{Intent, Observed, Outcome, Target, TestCase};

/// Why an input that made a side effect is never written as a test.
pub fn refusal(effect: SideEffect) -> &'static str {
    match effect {
        SideEffect::Write => "it tries to change files",
        SideEffect::Process => "it tries to start or signal a process",
        SideEffect::Network => "it tries to use the network",
        SideEffect::OtherCall => "it tries a system call that the sandbox forbids",
        SideEffect::Compiler => "it uses `proc_macro`, which works only inside the compiler",
        SideEffect::Runtime => "it needs a tokio runtime, or a part of one, that the test has not",
        SideEffect::Undefined => "it calls a function that nothing defines on this machine",
        SideEffect::StandardInput => "it reads standard input",
        SideEffect::OtherFile | SideEffect::PackageFile => "it depends on files",
        SideEffect::Environment | SideEffect::Variables => "it depends on the environment",
        SideEffect::SearchedPath => "its path is outside its temporary folder",
        SideEffect::Scratch => "it depends on the path, the order or the times of temporary files",
        SideEffect::HashOrder => "it changes between runs, with the order of a hash table",
        SideEffect::LongHashOrder => "it may depend on the order of a large hash table",
        SideEffect::Toolchain => "it depends on a hash or a type's name, which Rust may change",
        SideEffect::Backtrace => "it depends on RUST_BACKTRACE",
        SideEffect::Clock | SideEffect::Date => "it depends on the clock",
        SideEffect::Random => "it depends on random numbers",
        SideEffect::Maths => "it depends on the platform's maths library",
    }
}

/// Cuts a test's expectations down to the stable ones. The error is the reason to leave it out.
pub fn stabilise(
    case: &mut TestCase,
    target: &Target,
    reruns: &Reruns,
    checkout: &str,
    counts_time: bool,
) -> Result<(), &'static str> {
    let causes = [
        SideEffect::Clock,
        SideEffect::Random,
        SideEffect::PackageFile,
        SideEffect::Toolchain,
        SideEffect::HashOrder,
        SideEffect::Scratch,
        SideEffect::Maths,
        SideEffect::Backtrace,
    ];
    let cause = causes.into_iter().find(|&effect| reruns.effects.has(effect));
    let varies = cause.map_or(
        "it changes between runs, as with hash order, addresses, threads or earlier calls",
        refusal,
    );
    match (reruns.effects.refused(), reruns.hazard) {
        (Some(effect), _) => return Err(refusal(effect)),
        _ if case.failure().is_some() && reruns.effects.has(SideEffect::Variables) => {
            return Err(
                "it fails, but perhaps only for the variables or the folder that it is given",
            );
        }
        // A reproduction is ignored, so it need only be harmless. Verification shows whether it
        // fails.
        _ if case.is_reproduction() => return Ok(()),
        _ if reruns.effects.has(SideEffect::LongHashOrder) => {
            return Err(refusal(SideEffect::LongHashOrder));
        }
        (_, Some(Hazard::LeavesAThread)) => return Err("it leaves a thread running"),
        (_, Some(Hazard::Poisons)) if case.failure().is_some() => {
            case.intent = Some(Intent::Poisons);
            return Ok(());
        }
        (_, Some(_)) => return Err(varies),
        (_, None) => {}
    }
    if matches!(cause, Some(SideEffect::Clock | SideEffect::Random))
        && decides_by_chance(reruns, counts_time)
    {
        return Err(varies);
    }

    let shapes = target.observed_shapes(&case.input);
    let outcomes =
        reruns.observations.iter().map(|one| Some(one.outcome.as_ref().ok()?.typed(&shapes)));
    let outcomes = outcomes.collect::<Option<Vec<_>>>().ok_or(varies)?;
    let consensus = Consensus { checkout, allows_rounding: reruns.effects.has(SideEffect::Maths) };
    let stable = match &case.outcome {
        Outcome::Failed(failure) => {
            Outcome::Failed(consensus.failure(failure, &outcomes).ok_or(varies)?)
        }
        // The package's own files are there wherever the test is, but may be edited.
        Outcome::Returned(_) if reruns.effects.has(SideEffect::PackageFile) => {
            case.uncheck("The result depends on the package's files, so it is not checked.");
            return Ok(());
        }
        Outcome::Returned(data) => {
            Outcome::Returned(consensus.results(&shapes, data, &outcomes).ok_or(varies)?)
        }
    };
    let stable = match stable {
        Outcome::Returned(values) if target.function.promises_no_order() => {
            let other = Outcome::Returned(reversed(values.clone()));
            Outcome::Returned(consensus.results(&shapes, &values, &[other]).ok_or(varies)?)
        }
        stable => stable,
    };
    let asserted_before = case.asserts_anything();
    let is_in_checkout = format!("{:?}", case.outcome).contains(checkout);
    case.outcome = stable;
    match asserted_before && !case.asserts_anything() {
        true if is_in_checkout => Err("it depends on where the project is"),
        true => Err(varies),
        false => Ok(()),
    }
}

/// The values of a call that gives its list in the opposite order.
fn reversed(mut values: Vec<Observed>) -> Vec<Observed> {
    if let Some(Observed::List { items, .. }) = values.first_mut() {
        items.reverse();
    }
    values
}

/// Whether the time or a random number reaches a condition. A comparison with the date may come out
/// the same on all but one day, but its distance does not.
///
/// Code that never `counts_time` can only ask whether the steady clock has passed some moment, as a
/// timeout does. The reruns have had both no pauses and very long ones, so it is enough that their
/// results agree.
fn decides_by_chance(reruns: &Reruns, counts_time: bool) -> bool {
    let is_steady =
        ![SideEffect::Date, SideEffect::Random].iter().any(|&it| reruns.effects.has(it));
    let mut traces =
        reruns.observations.iter().map(|one| &one.run.hits).filter(|hits| !hits.is_empty());
    let first = traces.next();
    (counts_time || !is_steady) && traces.any(|hits| Some(hits) != first)
}
