//! A text or bytes in which a part repeats very often, to overflow the stack or to take very long.

use sbst::abi::MANY_REPEATS;

use super::statement::{Host, Statement};
use crate::model::{Basis, Piece, Template, Type};
use crate::plan::calling::Slot;

/// The parts of an input beside the one that repeats, the simplest way first.
const TEXTS: [(&[&str], &str); 3] = [
    (&[], "$0.repeat(#count)"),
    (&["start"], "[$1, &$0.repeat(#count)].concat()"),
    (&["start", "middle", "closing"], "[$1, &$0.repeat(#count), $2, &$3.repeat(#count)].concat()"),
];
const BYTES: [(&[&str], &str); 2] =
    [(&[], "@0.repeat(#count)"), (&["start"], "[&@1[..], &@0.repeat(#count)].concat()")];

pub fn laws(host: &Host) -> Vec<Statement> {
    let bytes = Type::shared(Type::Slice(Box::new(Type::primitive("u8"))));
    let is_input = |slot: &Slot| slot.ty == bytes || slot.ty == Type::shared(Type::Str);
    // The harness makes the call several times, so it must not use anything up.
    let is_copied = |slot: &Slot| {
        matches!(
            slot.ty,
            Type::Bool | Type::Char | Type::Int(_) | Type::Reference { mutable: false, .. }
        )
    };
    let parameters = &host.form.parameters;
    let inputs: Vec<_> = (0..parameters.len()).filter(|&at| is_input(&parameters[at])).collect();
    let is_bounded = host
        .builder
        .user_rules
        .of(host.index)
        .is_some_and(|it| !it.bounds.is_empty() || !it.factories.is_empty());
    let (&[input], true, false) =
        (&inputs[..], parameters.iter().all(is_copied) && host.form.template.is_flat(), is_bounded)
    else {
        return Vec::new();
    };
    let ty = &parameters[input].ty;
    let either = |in_test: &str, in_harness: &str| {
        Template::from(Piece::Either {
            in_test: Template::text(in_test),
            in_harness: Template::text(in_harness),
        })
    };
    let count = either(&format!("{}_{:03}", MANY_REPEATS / 1000, MANY_REPEATS % 1000), "__count");
    let (open, close) = (
        either("", "for __count in crate::__sbst::harness::Repeats::default() {"),
        either("", "}"),
    );
    let law = |&(others, notation): &(&[&str], &str)| {
        let parts =
            ["repeated"].iter().chain(others).map(|name| Slot::new(name, ty.clone(), false));
        let mut slots: Vec<_> = parts.collect();
        let hole = |(at, slot): (usize, &Slot)| match at == input {
            true => [Template::text("&input"), Template::text("input")],
            false => {
                slots.push(slot.clone());
                [Piece::Value(slots.len() - 1).into(), Piece::Place(slots.len() - 1).into()]
            }
        };
        let call =
            host.form.template.filled(&Vec::from_iter(parameters.iter().enumerate().map(hole)));
        let annotation = if *ty == bytes { ": $(vec::Vec)<u8>" } else { "" };
        let code = format!("#open let input{annotation} = {notation}; let _ = #call; #close");
        let parts = [("count", &count), ("open", &open), ("close", &close), ("call", &call)];
        Statement::new(
            ("bears_a_long_repeat", "a long input must be refused or borne", Basis::Nesting),
            slots,
            &code,
            &parts,
        )
    };
    if *ty == bytes { &BYTES[..] } else { &TEXTS[..] }.iter().map(law).collect()
}
