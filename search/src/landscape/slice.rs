//! The fitness over one or two numbers of an input, with the rest held still.

use serde::{Deserialize, Serialize};

use crate::coverage::Fitness;
use crate::engine::BranchProblem;
use crate::input::{Domain, Input, ParsedInput, Variable, float_of};
use crate::stop::Stop;

/// The number of points to each side of the centre.
const REACH: i32 = 20;

/// A grid of fitness values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice {
    /// The input at the centre of the grid.
    pub centre: Input,
    /// The axis of the columns, and then the axis of the rows if there are several rows.
    pub axes: Vec<Axis>,
    /// The fitness at each point, row by row. `None` where the function was not entered.
    pub fitness: Vec<Option<Fitness>>,
}

/// The number of an input that varies along one axis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// The position of the argument that holds the number.
    pub argument: usize,
    /// Which of the argument's numbers varies, if the argument is more than one number.
    pub number: Option<usize>,
    /// The number's values in rising order, as text.
    pub values: Vec<String>,
}

/// A number of the input that could become an [`Axis`].
struct Number {
    argument: usize,
    nth: Option<usize>,
    variable: Variable,
}

/// Measures the grid around `centre`. Returns `None` if the arguments hold no number.
pub(super) fn cut(
    problem: &mut BranchProblem,
    centre: Input,
    arguments: &[usize],
    span: u64,
) -> Result<Option<Slice>, Stop> {
    let (grammar, shape) = problem.evaluator.input();
    let parsed = ParsedInput::of(grammar, shape, &centre);
    let mut numbers = Vec::new();
    for (argument, part) in parsed.arguments(grammar).enumerate() {
        let mut inside: Vec<_> = parsed
            .variables(grammar)
            .filter(|one| (part.start..part.end).contains(&one.at))
            .collect();
        inside.sort_by_key(|one| one.at);
        let is_plain = grammar.domain(part.shape).is_some();
        numbers.extend(inside.into_iter().enumerate().map(|(nth, one)| Number {
            argument,
            nth: (!is_plain).then_some(nth),
            variable: one,
        }));
    }
    let wanted = |argument| arguments.iter().position(|&named| named == argument);
    numbers.retain(|one| arguments.is_empty() || wanted(one.argument).is_some());
    numbers.sort_by_key(|one| (one.nth.unwrap_or(0), wanted(one.argument)));
    numbers.truncate(if arguments.len() == 1 { 1 } else { 2 });

    let words: Vec<_> = numbers
        .iter()
        .map(|one| around(one.variable.domain, centre[one.variable.at], span))
        .collect();
    let Some(columns) = words.first() else { return Ok(None) };
    let mut input = centre.clone();
    let mut fitness = Vec::new();
    for cell in 0..words.iter().map(Vec::len).product() {
        for (axis, index) in
            [cell % columns.len(), cell / columns.len()].into_iter().enumerate().take(words.len())
        {
            input[numbers[axis].variable.at] = words[axis][index];
        }
        fitness.push(Some(problem.measure(&input)?.0).filter(|&fitness| fitness != Fitness::WORST));
    }
    let axes =
        numbers.into_iter().zip(&words).map(|(Number { argument, nth, variable }, words)| Axis {
            argument,
            number: nth,
            values: words.iter().map(|&word| spelled(variable.domain, word)).collect(),
        });
    Ok(Some(Slice { axes: axes.collect(), centre, fitness }))
}

fn around(domain: Domain, centre: u128, span: u64) -> Vec<u128> {
    let word = |turn: i32| match domain {
        Domain::Int(_) => domain.step(
            centre,
            turn > 0,
            u128::from(span) * u128::from(turn.unsigned_abs()) / REACH as u128,
        ),
        Domain::Float(range) => {
            // Even steps would hide a period of their own size, so each point is a little off.
            let off = if turn % REACH == 0 { 0.0 } else { (f64::from(turn) * 0.618).fract() / 2.0 };
            range.word(float_of(centre) + span as f64 * (f64::from(turn) + off) / f64::from(REACH))
        }
    };
    let mut words: Vec<_> = (-REACH..=REACH).map(word).collect();
    words.dedup();
    words
}

fn spelled(domain: Domain, word: u128) -> String {
    match domain {
        Domain::Int(_) if domain.is_char() => {
            format!("{:?}", char::from_u32(word as u32).unwrap_or_default())
        }
        Domain::Int(range) => range.integer(range.flip(word)).to_string(),
        Domain::Float(_) => format!("{:?}", float_of(word) as f32),
    }
}
