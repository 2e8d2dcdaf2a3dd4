//! Each technique by itself, on a function that is a chain of nested comparisons.

use super::copy;
use super::solver::{Interruption, Solver};
use crate::coverage::{
    Archive, Ask, Distance, Executor, Hit, Log, Problem, Run, SiteId, SiteKind, Split, Target,
};
use crate::engine::{Evaluator, RoundContext, line_search};
use crate::input::{
    Constants, FloatRange, Grammar, Input, IntRange, ParsedInput, Shape, ShapeId, Variable,
    float_of,
};
use crate::stop::Stop;
use Condition::{Floats, Integers, StartsWith};
use Split::{Equal, Greater, Less};

enum Condition {
    Integers(Split, i128, i128),
    Floats(Split, f64, f64),
    StartsWith(Input, &'static str),
}

/// The conditions that an input is tested by. Each is nested in the one before it.
#[derive(Clone, Copy)]
struct Subject(fn(&[u128]) -> Vec<Condition>);

impl Executor for Subject {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        let hit = |site, holds: bool, gap: u128| Hit {
            site,
            taken: [(!holds).into(), holds.into()],
            distance: Distance::new(gap.saturating_add(1), 0),
        };
        let mut unwanted = Log::default();
        let log = ask.log.unwrap_or(&mut unwanted);
        log.clear();
        *run = Run { hits: vec![hit(SiteId(0), true, 0)], ..Run::default() };
        for (site, condition) in (1..).map(SiteId).zip(self.0(input)) {
            let (holds, gap) = match condition {
                Integers(split, left, right) => {
                    log.integers(site, split, left, right);
                    (split.answer(left.cmp(&right)), left.abs_diff(right))
                }
                Floats(split, left, right) => {
                    log.floats(site, split, left, right);
                    (split.answer(left.total_cmp(&right)), (left - right).abs() as u128)
                }
                StartsWith(found, wanted) => {
                    let wanted = Input::from_iter(wanted.chars().map(u128::from));
                    log.sequences(site, found.iter().copied(), wanted.iter().copied());
                    (found.starts_with(&wanted), 0)
                }
            };
            run.hits.push(hit(site, holds, gap));
            if !holds {
                break;
            }
        }
        Ok(())
    }
}

/// A function's arguments, an input that fails only its last condition, and those conditions.
struct Case {
    arguments: fn(&mut Grammar) -> Vec<ShapeId>,
    start: Input,
    subject: Subject,
}

/// The technique gets a solver, the log of its start, and the index of the comparison to change.
type Technique = fn(&mut Solver, &Log, usize) -> Result<(), Interruption>;

impl Case {
    /// The input with which the technique covers the innermost branch, if it does.
    fn solve(&self, technique: Technique, seed: u64) -> Option<Input> {
        let depth = self.subject.0(&self.start).len() as u32;
        let mut problem = Problem { seeding: true, ..Problem::default() };
        let conditions = (0..depth).map(|parent| (SiteKind::Condition, vec![(parent, true)]));
        let sites = [(SiteKind::Entry, Vec::new())].into_iter().chain(conditions);
        let functions = vec![problem.graph.add_function(sites)];
        let arguments = (self.arguments)(&mut problem.grammar);
        let input = problem.grammar.add(Shape::Record(arguments));
        let target = Target { salt: 0, input, functions, literals: Constants::default() };

        let mut subject = self.subject;
        let mut context = RoundContext::standalone(seed);
        let mut evaluator =
            Evaluator::new(&problem, &target, &mut subject, &mut context, Archive::default());
        let goal = SiteId(depth).branch(true);
        let start = ParsedInput::of(&problem.grammar, input, &self.start);
        let mut solver = Solver::new(&mut evaluator, goal, start);
        assert!(solver.trace_start().is_ok() && solver.is_at_the_goal());
        assert!(solver.check().is_ok(), "the start already takes the branch");
        let log = solver.log.clone();
        let is_solved = matches!(
            technique(&mut solver, &log, log.comparisons.len() - 1).and_then(|()| solver.check()),
            Err(Interruption::Solved)
        );
        evaluator.nearest(goal).filter(|_| is_solved).map(Input::from)
    }

    /// How many of twenty seeds the technique covers the branch with.
    fn successes(&self, technique: Technique) -> usize {
        (1..=20).filter_map(|seed| self.solve(technique, seed)).count()
    }
}

fn integers<const COUNT: usize>(grammar: &mut Grammar) -> Vec<ShapeId> {
    vec![grammar.add(Shape::Int(IntRange::of(true, 64))); COUNT]
}

fn float(grammar: &mut Grammar) -> Vec<ShapeId> {
    vec![grammar.add(Shape::Float(FloatRange { min: -1e9, max: 1e9, single: false }))]
}

fn bytes(grammar: &mut Grammar) -> Vec<ShapeId> {
    let item = grammar.add(Shape::Int(IntRange::of(false, 8)));
    vec![grammar.add(Shape::List { item, min: 0, max: 40 })]
}

/// The words of a list of bytes: its length, and then its items.
fn list(items: &[u8]) -> Input {
    [items.len() as u128].into_iter().chain(items.iter().map(|&item| item.into())).collect()
}

fn first_variable(solver: &Solver) -> Variable {
    solver.start.variables(solver.evaluator.input().0).next().unwrap()
}

const COPY: Technique = |solver, log, at| {
    let candidates = copy::candidates(solver.evaluator, &solver.start, log, &log.comparisons[at]);
    candidates.iter().try_for_each(|candidate| solver.consider(candidate).map(drop))
};
const SECANT: Technique = |solver, log, at| {
    solver.secant(log.key(at), &log.comparisons[at], first_variable(solver)).map(drop)
};
const BITS: Technique =
    |solver, log, at| solver.match_bits(log.key(at), &log.comparisons[at], first_variable(solver));
const LINEAR: Technique = |solver, log, at| solver.linear(log, at);

#[test]
fn copying_replaces_a_number_or_its_negation() {
    let subject = Subject(|input| vec![Integers(Equal, -(input[1] as i128), -987_654_321)]);
    let case = Case { arguments: integers::<2>, start: vec![5, 77], subject };
    assert_eq!(case.solve(COPY, 1), Some(vec![5, 987_654_321]));
}

#[test]
fn copying_replaces_bytes_in_either_order() {
    let little = Subject(|input| vec![Integers(Equal, word(input, 3, 2), 0xbeef)]);
    let big = Subject(|input| vec![Integers(Equal, word(input, 2, 3), 0xbeef)]);
    fn word(input: &[u128], high: usize, low: usize) -> i128 {
        input.get(high).zip(input.get(low)).map_or(0, |(high, low)| (high << 8 | low) as i128)
    }
    let solved =
        |subject| Case { arguments: bytes, start: list(&[1, 2, 3]), subject }.solve(COPY, 1);
    assert_eq!(solved(little), Some(list(&[1, 0xef, 0xbe])));
    assert_eq!(solved(big), Some(list(&[1, 0xbe, 0xef])));
}

#[test]
fn copying_replaces_decimal_text() {
    let subject = Subject(|input| {
        let text: String = input[1..].iter().map(|&byte| char::from(byte as u8)).collect();
        let number = text.strip_prefix("n=").and_then(|digits| digits.parse().ok());
        vec![Integers(Equal, number.unwrap_or(0), 48_151)]
    });
    let case = Case { arguments: bytes, start: list(b"n=12"), subject };
    assert_eq!(case.solve(COPY, 1), Some(list(b"n=48151")));
}

#[test]
fn copying_supplies_a_prefix_a_length_and_a_bit_field() {
    let prefix = Subject(|input| vec![StartsWith(input[1..].into(), "GIF89")]);
    let solved = Case { arguments: bytes, start: list(b"xy"), subject: prefix }.solve(COPY, 1);
    assert_eq!(solved, Some(list(b"GIF89")));

    let length = Subject(|input| vec![Integers(Equal, input[0] as i128 + 100, 107)]);
    let solved = Case { arguments: bytes, start: list(b"xy"), subject: length }.solve(COPY, 1);
    assert_eq!(solved, Some(list(b"xyyyyyy")));

    let field = Subject(|input| vec![Integers(Equal, (input[0] >> 20 & 0xfff) as i128, 0xabc)]);
    let case = Case { arguments: integers::<1>, start: vec![0x9d3_00007], subject: field };
    assert_eq!(case.solve(COPY, 1), Some(vec![0xabc_00007]));
}

#[test]
fn the_secant_method_finds_the_root_of_a_line_and_of_a_curve() {
    let line = Subject(|input| vec![Integers(Equal, 7 * input[0] as i128 + 3, 7_000_000_010)]);
    let case = Case { arguments: integers::<1>, start: vec![0], subject: line };
    assert_eq!(case.solve(SECANT, 1), Some(vec![1_000_000_001]));

    let curve = Subject(|input| vec![Floats(Equal, float_of(input[0]).powi(2), 1_522_756.0)]);
    let case = Case { arguments: float, start: vec![1e3f64.to_bits().into()], subject: curve };
    assert_eq!(case.solve(SECANT, 1), Some(vec![1234f64.to_bits().into()]));
}

#[test]
fn matching_bits_inverts_a_wrapping_product_that_has_no_slope() {
    let subject = Subject(|input| {
        vec![Integers(Equal, (input[0] as u32).wrapping_mul(0x9e37_79b9).into(), 0x1234_5678)]
    });
    let case = Case { arguments: integers::<1>, start: vec![0], subject };
    // Only one of the six orders of bits follows the carries.
    assert!(case.successes(BITS) > 0);
    assert_eq!(case.successes(SECANT), 0);
}

#[test]
fn linear_solving_meets_conditions_that_share_variables() {
    let subject = Subject(|input| {
        let [x, y, z] = [0, 1, 2].map(|at| input[at] as i128);
        vec![
            Integers(Equal, x + y + z, 600),
            Integers(Greater, y, 50),
            Integers(Less, z, x + 1_000),
            Integers(Equal, 3 * x - 2 * y, 9_001),
        ]
    });
    let case = Case { arguments: integers::<3>, start: vec![100, 200, 300], subject };
    let without_repair: Technique = |solver, log, at| {
        solver.repairs_left = 0;
        LINEAR(solver, log, at)
    };
    assert_eq!(case.successes(without_repair), 20);
}

#[test]
fn repair_restores_a_checksum_and_keeps_the_move() {
    let subject = Subject(|input| {
        let [value, checksum] = [0, 1].map(|at| input[at] as i128);
        vec![Integers(Equal, checksum, value * value % 1_009), Integers(Equal, value, 5_000)]
    });
    let case = Case { arguments: integers::<2>, start: vec![3, 9], subject };
    let repair: Technique = |solver, _, _| solver.repair(&[5_000, 9]).map(drop);
    let solutions: Vec<_> = (1..=20).filter_map(|seed| case.solve(repair, seed)).collect();
    // Half of the attempts leave the checksum alone, because an equality has pinned it.
    assert!(solutions.len() >= 5, "{solutions:?}");
    assert!(solutions.iter().all(|input| *input == [5_000, 25_000_000 % 1_009]));
}

#[test]
fn the_line_search_of_repair_crosses_the_plateaus_of_a_division() {
    let subject = Subject(|input| vec![Integers(Equal, input[0] as i128 / 1_000, -77_777)]);
    let case = Case { arguments: integers::<1>, start: vec![5], subject };
    let descend: Technique = |solver, _, _| {
        let variable = first_variable(solver);
        let mut input = solver.start.words.clone();
        let mut fitness = solver.evaluator.fitness(&input, solver.goal)?;
        for _ in 0..4 {
            line_search::descend(
                solver.evaluator,
                solver.goal,
                &mut input,
                &mut fitness,
                variable,
            )?;
        }
        Ok(())
    };
    assert_eq!(case.solve(descend, 1).map(|input| input[0] as i128 / 1_000), Some(-77_777));
}
