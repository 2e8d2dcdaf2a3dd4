//! The calls of an exploration, with the values of their arguments.

use sbst_search::Value;
use serde::Serialize;

use crate::plan::explore::{Source, Way};
use crate::plan::{Recipe, TypeRecipes};
use crate::suite;

/// Of a set with a longer text, only the JSON report has every value.
const LONGEST_SET: usize = 120;

#[derive(Serialize)]
pub struct Calls {
    pub name: String,
    pub arguments: Vec<Argument>,
}

#[derive(Serialize)]
pub struct Argument {
    name: String,
    source: Source,
    values: Vec<String>,
    /// The further values that a search found.
    searched: Vec<String>,
    /// The name of its type, if it is an integer that was taken whole.
    #[serde(skip)]
    whole: Option<&'static str>,
}

impl Calls {
    pub fn new(Way { application, name, sets, found }: &Way, recipes: &TypeRecipes) -> Self {
        let each = application.arguments.iter().zip(sets).enumerate();
        let arguments = each.map(|(at, (argument, set))| {
            let text = |value: &Value| suite::value_text(recipes, &argument.recipe, value);
            let found = found.iter().map(|row| &row.items()[at]);
            let mut searched: Vec<_> =
                found.filter(|one| !set.values.contains(one)).map(text).collect();
            searched.sort_by_key(|text| (text.len(), text.clone()));
            searched.dedup();
            Argument {
                name: argument.name.clone(),
                source: set.source,
                values: set.values.iter().map(text).collect(),
                searched,
                whole: match argument.recipe {
                    Recipe::Int(ty, _) if set.source == Source::Type && ty.bits <= u16::BITS => {
                        Some(ty.name)
                    }
                    _ => None,
                },
            }
        });
        Self { name: name.clone(), arguments: arguments.collect() }
    }
}

impl Argument {
    /// Its name, its set, and where that comes from.
    pub fn describe(&self) -> String {
        let set = self.whole.map_or_else(|| listed(&self.values), |ty| format!("all of {ty}"));
        let origin = match self.source {
            Source::Type | Source::Bound => String::new(),
            Source::Comparisons => ", which stand for every value".into(),
            Source::Constants if self.searched.is_empty() => ", a sample".into(),
            Source::Constants => {
                format!(", a sample, and {} from a search", listed(&self.searched))
            }
        };
        format!("{} in {set}{origin}", self.name)
    }
}

/// Some values, with each run of integers as a range.
fn listed(values: &[String]) -> String {
    let runs = values.chunk_by(|a, b| suite::are_successive(a, b)).map(|run| match run {
        [first, _, .., last] => format!("{first}..={last}"),
        few => few.join(", "),
    });
    match (runs.collect::<Vec<_>>().join(", "), values) {
        (all, [first, .., last]) if all.len() > LONGEST_SET => {
            format!("{} values: {first}, …, {last}", values.len())
        }
        (all, _) => format!("{{{all}}}"),
    }
}
