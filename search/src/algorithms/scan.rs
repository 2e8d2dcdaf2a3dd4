//! Scans of one number. One random choice serves many inputs, which pays where calls are cheap.

use crate::engine::{Batch, Evaluator};
use crate::input::{Domain, ParsedInput, Shape, Variable};
use crate::random::RngExt;

/// Picks a number of `parent`, and adds inputs that flip each of its bits in turn, or move it by a
/// step of each scale.
pub(super) fn scan_number(parent: &ParsedInput, batch: &mut Batch, evaluator: &mut Evaluator) {
    let Some(Variable { at, domain }) = pick_number(parent, evaluator) else { return };
    let word = parent.words[at];
    let kind = evaluator.random().below(5);
    let digits = evaluator.random().word() | 1 << 127;
    let copies = batch.push_copies(&parent.words, domain.bits() as usize);
    let places = (0..).zip(copies.map(|offspring| &mut offspring[at]));
    let step = |bit: u32| digits >> (127 - bit);
    // Each kind has a loop of its own, so that the loop makes no choice.
    match (kind, domain) {
        (0, _) => places.for_each(|(bit, place)| *place = domain.flipped(word, 1 << bit)),
        (_, Domain::Int(range)) if !domain.is_char() => {
            let stepped = range.stepper(word, kind < 3);
            places.for_each(|(bit, place)| *place = stepped(step(bit)));
        }
        _ => places.for_each(|(bit, place)| *place = domain.step(word, kind < 3, step(bit))),
    }
}

/// Picks a part as a mutation does. The part must be a number, or a list of numbers that are no text.
fn pick_number(parent: &ParsedInput, evaluator: &mut Evaluator) -> Option<Variable> {
    let part = parent.parts[*evaluator.random().pick(&parent.weighted_parts)? as usize];
    let (grammar, _) = evaluator.input();
    let variable = match grammar[part.shape] {
        Shape::List { item, .. } if part.end > part.start + 1 => Variable {
            domain: grammar.domain(item).filter(|domain| !domain.is_text())?,
            at: part.start + 1 + evaluator.random().below(part.end - part.start - 1),
        },
        _ => Variable { at: part.start, domain: grammar.domain(part.shape)? },
    };
    evaluator.is_cheap().then_some(variable)
}
