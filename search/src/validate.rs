//! Checks what comes back from a process that ran the code under test. Unsafe code may have
//! overwritten the results, and the rest of the crate trusts that each id exists and that each
//! input has its shape.

use crate::campaign::Round;
use crate::coverage::{Archive, Problem, Run, SiteId, TargetId};
use crate::divergence::DivergenceJob;
use crate::input::{Grammar, Shape, ShapeId, Value, is_whole};
use crate::mutation::{MutantId, MutantJob};

/// No round comes near this effort, and sums of many such cannot overflow.
const MOST_EFFORT: u64 = 1 << 48;

/// Checks the results of one target.
#[derive(Clone, Copy)]
pub struct Validator<'a> {
    /// The problem that the results belong to.
    pub problem: &'a Problem,
    /// The target that the results belong to.
    pub target: TargetId,
    /// The greatest number that a mutant can have. The least is one.
    pub last_mutant: u32,
}

impl Validator<'_> {
    fn site(self, site: SiteId) -> bool {
        (site.0 as usize) < self.problem.graph.site_count()
    }

    fn shape(self) -> ShapeId {
        self.problem.targets[self.target.0].input
    }

    /// Whether there is such a mutant.
    pub fn mutant(self, mutant: MutantId) -> bool {
        (1..=self.last_mutant).contains(&mutant.0)
    }

    /// Whether the words are one whole input.
    pub fn input(self, words: &[u128]) -> bool {
        is_whole(&self.problem.grammar, self.shape(), words)
    }

    /// Whether the tree is an input.
    pub fn value(self, value: &Value) -> bool {
        fits(&self.problem.grammar, self.shape(), value)
    }

    /// Whether the run has only sites that exist.
    pub fn run(self, run: &Run) -> bool {
        run.cost < MOST_EFFORT && run.hits.iter().all(|hit| self.site(hit.site))
    }

    /// Whether each site and each input of the archive is valid.
    pub fn archive(self, archive: &Archive) -> bool {
        self.archive_from(archive, 0)
    }

    /// Checks an archive whose first `omitted` inputs are blank, because the receiver has them
    /// already.
    fn archive_from(self, archive: &Archive, omitted: usize) -> bool {
        let inputs = &archive.inputs;
        let mut ids = (archive.entries().map(|(_, entry)| entry.input))
            .chain(archive.stepping_stones.iter().map(|stone| stone.input))
            .chain(archive.failures.values().copied());
        archive.records.iter().all(|record| self.site(record.site))
            && archive.stepping_stones.iter().all(|stone| self.site(stone.branch.site()))
            && ids.all(|id| (id.0 as usize) < inputs.len())
            && inputs.get(omitted..).is_some_and(|new| new.iter().all(|input| self.input(input)))
    }

    /// Whether `round` can be the result of the round that was `sent`.
    pub fn round(self, round: &Round, sent: &Round) -> bool {
        let counters = round.context.counters;
        round.target == sent.target
            && round.lane == sent.lane
            && round.effort == sent.effort
            && counters.evaluations <= sent.context.counters.most_evaluations
            && [counters.evaluations, counters.effort, counters.idle]
                .iter()
                .all(|&n| n < MOST_EFFORT)
            && self.archive_from(&round.archive, sent.archive.inputs.len())
    }

    /// Whether the job has brought back only whole inputs.
    pub fn divergence_job(self, job: &DivergenceJob) -> bool {
        job.target == self.target && job.new_inputs().all(|input| self.input(input))
    }

    /// Whether the job has only mutants that exist, and whole inputs for them.
    pub fn mutant_job(self, job: &MutantJob) -> bool {
        let nearest_inputs =
            job.nearest_inputs.iter().map(|(mutant, nearest)| (mutant, &nearest.input));
        let mut found =
            nearest_inputs.chain(job.kills.iter().map(|(mutant, input)| (mutant, input)));
        job.target == self.target
            && found.all(|(&mutant, input)| self.mutant(mutant) && self.input(input))
    }
}

fn fits(grammar: &Grammar, shape: ShapeId, value: &Value) -> bool {
    match (&grammar[shape], value) {
        (Shape::Int(_), Value::Int(_)) | (Shape::Float(_), Value::Float(_)) => true,
        (Shape::List { item, min, max }, Value::List(items)) => {
            (*min..=*max).contains(&items.len())
                && items.iter().all(|one| fits(grammar, *item, one))
        }
        (Shape::Record(fields), Value::List(items)) => {
            fields.len() == items.len()
                && fields.iter().zip(items).all(|(field, one)| fits(grammar, *field, one))
        }
        (Shape::Variants(shapes), Value::Variant(index, contents)) => {
            shapes.get(*index).is_some_and(|shape| fits(grammar, *shape, contents))
        }
        _ => false,
    }
}

#[test]
fn made_up_sites_mutants_and_inputs_are_refused() {
    use crate::coverage::{Distance, Hit, SiteKind, Target};
    use crate::input::FloatRange;

    let mut problem = Problem::default();
    let function = problem.graph.add_function([(SiteKind::Entry, Vec::new())]);
    let float = problem.grammar.add(Shape::Float(FloatRange { min: 0.0, max: 1.0, single: false }));
    let list = problem.grammar.add(Shape::List { item: float, min: 0, max: 2 });
    let input = problem.grammar.add(Shape::Variants(vec![float, list]));
    let functions = vec![function];
    let literals = Default::default();
    problem.targets.push(Target { salt: 0, input, functions, literals });
    let valid = Validator { problem: &problem, target: TargetId(0), last_mutant: 3 };

    let inputs: [&[u128]; 7] =
        [&[0, 0], &[1, 2, 0, 0], &[], &[2, 0], &[1, 2, 0], &[1, 3, 0, 0, 0], &[0, 0, 0]];
    assert_eq!(
        inputs.map(|words| valid.input(words)),
        [true, true, false, false, false, false, false]
    );
    let variant = |index| Value::Variant(index, Box::new(Value::Float(0.0)));
    assert_eq!([0, 1, 2].map(|index| valid.value(&variant(index))), [true, false, false]);
    assert_eq!([0, 3, 4].map(|number| valid.mutant(MutantId(number))), [false, true, false]);
    let hit = |site| Hit { site: SiteId(site), taken: [0, 1], distance: Distance::K };
    let run = |site| Run { hits: vec![hit(site)], ..Run::default() };
    assert_eq!([0, 1].map(|site| valid.run(&run(site))), [true, false]);
}
