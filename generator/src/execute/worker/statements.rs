//! Turns the input of a scenario into the words that the harness runs.

use sbst::abi::{DROP, Use};
use sbst_search::{Grammar, Shape, ShapeId};

use crate::model::{Access, Action, Node, Operations, Run, Scenario, Statement};

/// A part of an input, as the words that it takes.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub grammar: &'a Grammar,
    pub shape: ShapeId,
    pub words: &'a [u128],
}

impl Node for Words<'_> {
    fn parts(self) -> Vec<Self> {
        let is_list = matches!(self.grammar[self.shape], Shape::List { .. });
        let mut rest = &self.words[usize::from(is_list)..];
        let mut next = |shape| {
            let (words, after) = rest.split_at(self.grammar.size(shape, rest));
            rest = after;
            Self { shape, words, ..self }
        };
        match &self.grammar[self.shape] {
            Shape::List { item, .. } => (0..self.number()).map(|_| next(*item)).collect(),
            Shape::Record(fields) => fields.iter().copied().map(next).collect(),
            _ => Vec::new(),
        }
    }

    fn variant(self) -> (usize, Self) {
        let Shape::Variants(shapes) = &self.grammar[self.shape] else { return (0, self) };
        (self.number(), Self { shape: shapes[self.number()], words: &self.words[1..], ..self })
    }

    fn number(self) -> usize {
        self.words[0] as usize
    }
}

/// Writes the harness's words for an input of a call that has a vocabulary. Returns how many
/// statements come before the call under test.
pub fn encode(operations: &Operations, call: usize, input: Words, words: &mut Vec<u128>) -> u32 {
    words.clear();
    let (choice, contents) = input.variant();
    let Some(vocabulary) = operations.vocabulary(call, choice) else {
        words.extend((operations.variations[call] > 1).then_some(choice as u128));
        words.extend_from_slice(contents.words);
        return 0;
    };
    let Some(Scenario { earlier, last }) = Scenario::resolve(operations, vocabulary, contents)
    else {
        // The harness rejects the input, as there is no such variable.
        words.extend([DROP, 0]);
        return 1;
    };
    for statement in &earlier {
        let run = match statement {
            Statement::Drop(variable) => {
                words.extend([DROP, variable.0 as u128]);
                continue;
            }
            Statement::Run(run) => run,
        };
        words.push(match run.operation.action {
            Action::Call { call, .. } => call,
            Action::Make(id) | Action::Drop(id) => operations.harness_of_type(id),
        } as u128);
        encode_arguments(operations, run, words);
        words.extend((!run.operation.results.is_empty()).then_some(run.results.len() as u128));
        words.extend(run.results.iter().map(|variable| variable.0 as u128));
    }
    encode_arguments(operations, &last, words);
    earlier.len() as u32
}

fn encode_arguments(operations: &Operations, run: &Run<Words>, words: &mut Vec<u128>) {
    if let Action::Call { call, variation } = run.operation.action {
        words.extend((operations.variations[call] > 1).then_some(variation as u128));
    }
    let taken = run.variables.iter().zip(&run.operation.operands);
    for (argument, (variable, operand)) in run.arguments.parts().into_iter().zip(taken) {
        match variable.zip(*operand) {
            Some((variable, operand)) => words.push(
                match operand.access {
                    Access::Moved if operand.ty.ownership.is_copy => Use::Copy,
                    Access::Moved => Use::Move,
                    Access::Shared | Access::Mutable => Use::Borrow,
                }
                .word(variable.0),
            ),
            None => words.extend_from_slice(argument.words),
        }
    }
}
