//! Calls a hidden function through the macro that it is there for, and so only as its users can.

use super::calling::Form;
use crate::analysis::{Catalogue, MacroRule, Part};
use crate::model::{Function, ItemPath, Owner, Piece, Template};

/// A form for each rule that calls the function. `usual` calls it directly.
pub fn forms(usual: &Form, function: &Function, catalogue: &Catalogue) -> Vec<Form> {
    let is_a_helper = function.is_undocumented && matches!(function.owner, Owner::Free(_));
    let rules = catalogue.macro_rules.iter().filter(|it| is_a_helper && it.callee == function.name);
    rules.filter_map(|rule| form(usual, rule)).collect()
}

/// The harness is inside the crate and has no literals, so it makes the call that the macro would.
fn form(usual: &Form, MacroRule { name, input, arguments, .. }: &MacroRule) -> Option<Form> {
    (arguments.len() == usual.parameters.len()).then_some(())?;
    let fragments: Vec<_> = input.iter().filter(|it| matches!(it, Part::Fragment(_))).collect();
    let slot = |fragment: &&Part| {
        let mut uses = arguments.iter().zip(&usual.parameters).filter(|(it, _)| it == fragment);
        uses.next().filter(|_| uses.next().is_none()).map(|(_, slot)| slot.clone())
    };
    let parameters = fragments.iter().map(slot).collect::<Option<_>>()?;
    let piece = |part: &Part| match part {
        Part::Code(code) => Some(Piece::Text(code.clone())),
        fragment => fragments.iter().position(|it| *it == fragment).map(Piece::Value),
    };
    let argument = |it: &Piece| {
        if let Piece::Value(at) = it { piece(&arguments[*at]) } else { Some(it.clone()) }
    };
    let in_harness = Template(usual.template.0.iter().map(argument).collect::<Option<_>>()?);
    let mut written = Vec::new();
    for (at, part) in input.iter().enumerate() {
        let is_before_a_word = matches!(input.get(at + 1), Some(Part::Code(next)) if !next.starts_with([',', ';', ')', ']']));
        written.push(match piece(part)? {
            Piece::Text(code) if at + 1 == input.len() => Piece::Text(code.trim_end().into()),
            piece => piece,
        });
        written.extend(
            (matches!(part, Part::Fragment(_)) && is_before_a_word)
                .then(|| Piece::Text(" ".into())),
        );
    }
    let in_test = Template::new(
        "$$!($$)",
        &[&Piece::Item(ItemPath::default().join(name)).into(), &Template(written)],
    );
    Some(Form {
        template: Piece::Either { in_test, in_harness }.into(),
        parameters,
        ..usual.clone()
    })
}
