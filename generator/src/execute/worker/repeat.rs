//! Runs one input once or many times, and describes what it did.

use std::ops::RangeInclusive;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use sbst::abi::Mode;
use sbst_search::Run;

use super::agreement::{admits, agreed, decoded};
use super::runner::Runner;
use super::threads::spawn;
use crate::execute::pacing::Allowance;
use crate::execute::protocol::{Ending, Execution};
use crate::os;

/// Long enough for thousands of cheap calls to overlap.
const RACE_TIME: Duration = Duration::from_millis(6);

/// How often an input is repeated. With the most items that a hash table may have, this tries each
/// order of any two.
const HASH_ORDERS: u32 = 16_384;

const HASH_ORDER_TIME: Duration = Duration::from_millis(500);

impl Runner<'_> {
    pub fn observe(&mut self, input: &[u128]) -> Execution {
        let mut run = Run::default();
        let mut report = Vec::new();
        let ending = self.call(input, Mode::Observe, &mut run, Some(&mut report));
        let effects = self.shared.trace.effects().0;
        let steps = self.last_steps;
        Execution { run, ending, report, effects, steps }
    }

    /// Runs an input once under each perturbation. Returns the distinct runs, and the steps of all.
    pub fn perturb(
        &mut self,
        input: &[u128],
        perturbations: RangeInclusive<u64>,
        uses_threads: bool,
    ) -> (Vec<Execution>, Vec<u64>) {
        let mut distinct = Vec::<Execution>::new();
        let mut steps = Vec::new();
        for perturbation in perturbations {
            let _ = self.count_a_call();
            self.library.perturb(perturbation);
            let next = match uses_threads && perturbation % 2 == 1 {
                true => std::thread::scope(|scope| spawn(scope, || self.observe(input)).join())
                    .unwrap_or_else(|_| os::exit_now(1)),
                false => self.observe(input),
            };
            steps.push(next.steps);
            let is_same = |known: &Execution| {
                (known.ending, known.effects, &known.report, &known.run.hits)
                    == (next.ending, next.effects, &next.report, &next.run.hits)
            };
            if !distinct.iter().any(is_same) {
                distinct.push(next);
            }
        }
        self.library.perturb(0);
        (distinct, steps)
    }

    /// Repeats an input with other hash keys. Returns the runs that differ in some part in which
    /// all the earlier ones agreed.
    pub fn repeat(&mut self, input: &[u128]) -> Vec<Execution> {
        let mut allowance = Allowance::new(self.pacing, HASH_ORDER_TIME);
        let mut telling = vec![self.observe(input)];
        let mut steady = decoded(&telling[0].report);
        for _ in 0..HASH_ORDERS {
            allowance.charge(self.last_steps);
            if allowance.is_spent() {
                break;
            }
            let _ = self.count_a_call();
            let next = self.observe(input);
            if next.ending != telling[0].ending {
                telling.push(next);
                break;
            }
            let seen = (next.report != telling[0].report).then(|| decoded(&next.report));
            if let Some(seen) = seen.filter(|seen| !admits(&steady, seen)) {
                steady = agreed(steady, &seen);
                telling.push(next);
            }
        }
        telling.into_iter().map(|one| Execution { run: Run::default(), ..one }).collect()
    }

    pub fn race(&self, input: &[u128]) -> Vec<Execution> {
        let start = Barrier::new(2);
        let repeat = || {
            let mut library = self.library.clone();
            library.longest_wait = 0;
            let mut distinct = Vec::<Execution>::new();
            start.wait();
            let started = Instant::now();
            while distinct.len() < 2 && (distinct.is_empty() || started.elapsed() < RACE_TIME) {
                let answer = library.call(self.target, input, Mode::Observe);
                let ending = Ending::from(answer.status);
                if !distinct
                    .iter()
                    .any(|known| known.ending == ending && known.report == answer.report)
                {
                    distinct.push(Execution {
                        run: Run::default(),
                        ending,
                        effects: 0,
                        steps: answer.steps,
                        report: answer.report.into(),
                    });
                }
            }
            distinct
        };
        let (mut first, second) = std::thread::scope(|scope| {
            let other = spawn(scope, repeat);
            let own = repeat();
            (other.join().unwrap_or_else(|_| os::exit_now(1)), own)
        });
        first.extend(second);
        first
    }
}
