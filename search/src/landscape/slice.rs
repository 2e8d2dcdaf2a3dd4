//! The fitness over one or two numbers of an input, with the rest held still.

use serde::{Deserialize, Serialize};

use crate::coverage::Fitness;
use crate::engine::Approach;
use crate::input::{Domain, Input, Specimen, Variable, float_of};
use crate::stop::Stop;

/// The points to each side of the centre.
const REACH: i32 = 20;

/// A grid of fitness values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice {
    /// The input that it goes through.
    pub centre: Input,
    /// That of the columns, and then that of the rows if there are several.
    pub axes: Vec<Axis>,
    /// Row by row. There is none where the function was not entered.
    pub fitness: Vec<Option<Fitness>>,
}

/// A number that varies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// The position of the argument that it is in.
    pub argument: usize,
    /// Which of that argument's numbers it is, if the argument is more than a number.
    pub number: Option<usize>,
    /// Its values in rising order, as text.
    pub values: Vec<String>,
}

/// There is none if the arguments hold no number.
pub(super) fn cut(
    approach: &mut Approach,
    centre: Input,
    arguments: &[usize],
    span: u64,
) -> Result<Option<Slice>, Stop> {
    let (grammar, shape) = approach.gate.input();
    let specimen = Specimen::of(grammar, shape, &centre);
    let mut numbers = Vec::new();
    for (argument, part) in specimen.arguments(grammar).enumerate() {
        let mut inside: Vec<_> = specimen
            .variables(grammar)
            .filter(|one| (part.start..part.end).contains(&one.at))
            .collect();
        inside.sort_by_key(|one| one.at);
        let is_plain = grammar.domain(part.shape).is_some();
        numbers.extend(
            inside
                .into_iter()
                .enumerate()
                .map(|(nth, one)| (argument, (!is_plain).then_some(nth), one)),
        );
    }
    let wanted = |argument| arguments.iter().position(|&named| named == argument);
    numbers.retain(|&(argument, ..)| arguments.is_empty() || wanted(argument).is_some());
    numbers.sort_by_key(|&(argument, number, _)| (number.unwrap_or(0), wanted(argument)));
    numbers.truncate(if arguments.len() == 1 { 1 } else { 2 });

    let words: Vec<_> =
        numbers.iter().map(|&(.., one)| around(one.domain, centre[one.at], span)).collect();
    let Some(columns) = words.first() else { return Ok(None) };
    let (mut input, mut fitness) = (centre.clone(), Vec::new());
    for cell in 0..words.iter().map(Vec::len).product() {
        for (axis, index) in
            [cell % columns.len(), cell / columns.len()].into_iter().enumerate().take(words.len())
        {
            input[numbers[axis].2.at] = words[axis][index];
        }
        fitness
            .push(Some(approach.measure(&input)?.0).filter(|&fitness| fitness != Fitness::WORST));
    }
    let axes = numbers.into_iter().zip(&words).map(
        |((argument, number, Variable { domain, .. }), words)| Axis {
            argument,
            number,
            values: words.iter().map(|&word| spelled(domain, word)).collect(),
        },
    );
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
