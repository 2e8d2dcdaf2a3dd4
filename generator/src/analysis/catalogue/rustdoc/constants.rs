//! Has the compiler work out constant expressions, each in the scope in which it is written.
//!
//! Each becomes a `const` item in a copy of the crate, and rustdoc states the value of that.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Rustdoc, text};
use crate::analysis::source::end_of_module_around;
use crate::model::Place;
use crate::util;

/// The items for one question. Only a number can be cast to a float.
const FORMS: [(&str, &str); 2] = [("i128", "($) as i128"), ("u64", "(($) as f64).to_bits()")];
/// rustdoc stops after the errors of one phase.
const MOST_ATTEMPTS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    /// A line in the module whose names the `code` uses.
    pub place: Place,
    pub code: String,
}

/// The value of an expression as each of the casts gives it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Evaluated {
    pub integer: i128,
    /// The bits of the `f64`, if the value is a number.
    pub float: Option<u64>,
}

/// The value of each question, or else what the compiler says of it.
pub fn evaluate(
    rustdoc: Rustdoc,
    purpose: &str,
    questions: &[Question],
) -> Result<Vec<Result<Evaluated, String>>> {
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    // The attempts that fail are kept too, or each run would make them again.
    let key = format!("{questions:?}{:?}{}", rustdoc.invocation, rustdoc.invocation.fingerprint());
    let kept = rustdoc.folder(purpose).join(format!("{:016x}.answers", util::stable_hash(key)));
    if !kept.exists() {
        util::write(&kept, serde_json::to_vec(&ask(rustdoc, purpose, questions)?)?)?;
    }
    Ok(serde_json::from_str(&util::read_text(&kept)?)?)
}

fn ask(
    rustdoc: Rustdoc,
    purpose: &str,
    questions: &[Question],
) -> Result<Vec<Result<Evaluated, String>>> {
    let name = |at: usize, form: usize| format!("SBST_{at}_{form}_");
    let mut items = BTreeMap::new();
    let mut ends = BTreeMap::new();
    for (at, Question { place, code }) in questions.iter().enumerate() {
        let source = || rustdoc.invocation.text_of(&place.file).unwrap_or_default();
        let end = *ends.entry(place).or_insert_with(|| end_of_module_around(source(), place.line));
        for (form, (ty, cast)) in FORMS.iter().enumerate() {
            let item = format!("\nconst {}: {ty} = {};\n", name(at, form), cast.replace('$', code));
            items.insert(name(at, form), (place.file.clone(), (end..end, item)));
        }
    }
    let mut values = BTreeMap::new();
    let mut errors = BTreeMap::new();
    for _ in 0..MOST_ATTEMPTS {
        let count = items.len();
        match rustdoc.run(purpose, &Vec::from_iter(items.values().cloned()))? {
            Ok(document) => values.extend(document.own("constant").into_iter().map(|item| {
                let digits =
                    text(&item["inner"]["constant"]["const"]["value"]).split(['i', 'u']).next();
                (text(&item["name"]).to_owned(), digits.unwrap_or_default().replace('_', ""))
            })),
            Err(said) => items.retain(|name, _| {
                let error = said.iter().find(|error| error.rendered.contains(name));
                errors.extend(error.map(|error| (name.clone(), error.message.clone())));
                error.is_none()
            }),
        }
        if items.len() == count || items.is_empty() {
            break;
        }
    }
    let answer = |at| match values.get(&name(at, 0)).and_then(|digits| digits.parse().ok()) {
        Some(integer) => {
            let float = values.get(&name(at, 1)).and_then(|digits| digits.parse().ok());
            Ok(Evaluated { integer, float })
        }
        None => Err(errors.remove(&name(at, 0)).unwrap_or("it is no constant".into())),
    };
    Ok((0..questions.len()).map(answer).collect())
}
