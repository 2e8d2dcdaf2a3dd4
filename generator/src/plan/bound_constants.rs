//! Puts its value in the place of each constant that a bound names.

use anyhow::Result;
use sbst_search::Integer;

use super::rules::UserRules;
use crate::analysis::{Catalogue, End, Evaluated, Question};
use crate::model::{Function, Owner, Type};

/// The value of each question, or else what the compiler says of it.
type Answers = Vec<Result<Evaluated, String>>;

impl UserRules {
    /// A constant is named as it would be in the bounded function's module.
    pub fn resolve_constants(
        &mut self,
        catalogue: &Catalogue,
        evaluate: impl FnOnce(&[Question]) -> Result<Answers>,
    ) -> Result<()> {
        let mut questions = Vec::new();
        for (at, bound) in self.bounds_mut() {
            for end in bound.rule.start.iter().chain(&bound.rule.end) {
                if let End::Constant(code) = end {
                    questions.push(question(code, catalogue.function(at.0), catalogue));
                }
            }
        }
        if questions.is_empty() {
            return Ok(());
        }
        let mut answers = evaluate(&questions)?.into_iter();
        for (at, bound) in self.bounds_mut() {
            let advice = match catalogue.function(at.0).generics.is_empty() {
                true => "",
                false => "; for a limit that depends on a generic parameter, write a precondition",
            };
            let mut rule = bound.rule.clone();
            for end in rule.start.iter_mut().chain(&mut rule.end) {
                if matches!(end, End::Constant(_))
                    && let Some(answer) = answers.next()
                {
                    let subject = bound.rule.subject();
                    *end = value(answer.map_err(|said| {
                        bound.mistake(format!("cannot bound `{subject}`: {said}{advice}"))
                    })?);
                }
            }
            bound.rule = rule;
        }
        Ok(())
    }
}

fn question(code: &str, function: &Function, catalogue: &Catalogue) -> Question {
    let own = match &function.owner {
        Owner::Inherent(on) | Owner::TraitImpl { on, .. } => catalogue.definition(on).map(|_| on),
        _ => None,
    };
    let code = own
        .map(Type::to_string)
        .map_or(code.into(), |own| code.replace("Self ::", &format!("<{own}>::")));
    Question { place: function.place.clone(), code }
}

fn value(Evaluated { integer, float }: Evaluated) -> End {
    let Some(float) = float.map(f64::from_bits) else {
        return End::Char(char::from_u32(integer as u32).unwrap_or_default());
    };
    // The cast of a large `u128` has wrapped.
    let integer: Integer = if float > 0.0 { (integer as u128).into() } else { integer.into() };
    match integer.magnitude as f64 == float.abs() {
        true => End::Whole(integer, float),
        false => End::Float(float),
    }
}
