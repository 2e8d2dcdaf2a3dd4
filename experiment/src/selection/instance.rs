//! Reads an instance from JSON, and checks a solution against it.

use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const MOST_ITEMS: usize = 100_000;
/// The largest value or cost. With this limit, every sum is exact as a float.
const LARGEST_NUMBER: u64 = 10_000_000_000;

/// Items to choose from, for the greatest value within a budget.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selection {
    pub(super) budget: u64,
    pub(super) items: Vec<Item>,
    pub(crate) optimum: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Item {
    pub value: u64,
    #[serde(alias = "weight")]
    pub cost: u64,
    /// The indices of the items that have to be chosen with this one.
    #[serde(default)]
    pub requires: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(rename = "description")]
    _description: Option<String>,
    kind: Kind,
    #[serde(alias = "capacity")]
    budget: u64,
    #[serde(alias = "requirements")]
    items: Vec<Item>,
    optimum: Option<u64>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Knapsack,
    NextRelease,
}

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
}

impl Selection {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let Version { format } = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if let Some(format) = format.filter(|&format| format != FORMAT) {
            return Err(format!("format {format} needs a newer sbst"));
        }
        let File { kind, budget, items, optimum, .. } =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        if !(1..=MOST_ITEMS).contains(&items.len()) {
            return Err(format!("it needs from 1 to {MOST_ITEMS} items"));
        }
        for (at, item) in items.iter().enumerate() {
            if item.value.max(item.cost) > LARGEST_NUMBER {
                return Err(format!("item {at} has a number above {LARGEST_NUMBER}"));
            } else if kind == Kind::Knapsack && !item.requires.is_empty() {
                return Err(format!(
                    "item {at} has `requires`, which needs the kind `next-release`"
                ));
            } else if let Some(other) = item.requires.iter().find(|&&other| other >= items.len()) {
                return Err(format!(
                    "item {at} requires {other}, but they are numbered from 0 to {}",
                    items.len() - 1
                ));
            }
        }
        Ok(Self { budget, items, optimum })
    }

    /// The number of items.
    pub fn size(&self) -> usize {
        self.items.len()
    }

    /// The value of the items with these indices, and whether they are feasible.
    pub fn evaluate(&self, chosen: &[usize]) -> Result<(u64, bool), String> {
        let bits = self.bits(chosen)?;
        Ok((self.sum(&bits, |item| item.value), self.violation(&bits) == (0, 0)))
    }

    pub(super) fn bits(&self, chosen: &[usize]) -> Result<Vec<bool>, String> {
        let mut bits = vec![false; self.size()];
        for &at in chosen {
            let bit = bits.get_mut(at).ok_or_else(|| format!("there is no item {at}"))?;
            if std::mem::replace(bit, true) {
                return Err(format!("item {at} is chosen twice"));
            }
        }
        Ok(bits)
    }

    pub(super) fn sum(&self, bits: &[bool], of: impl Fn(&Item) -> u64) -> u64 {
        self.items
            .iter()
            .zip(bits)
            .filter(|(_, is_chosen)| **is_chosen)
            .map(|(item, _)| of(item))
            .sum()
    }

    /// How far the cost is over the budget, and how many dependencies are unmet.
    pub(super) fn violation(&self, bits: &[bool]) -> (u64, u64) {
        let unmet =
            |item: &Item| item.requires.iter().filter(|&&other| !bits[other]).count() as u64;
        (self.sum(bits, |item| item.cost).saturating_sub(self.budget), self.sum(bits, unmet))
    }
}

#[test]
fn an_instance_is_checked_and_so_is_a_solution() {
    let text = r#"{"kind": "next-release", "budget": 5, "requirements": [
        {"value": 1, "cost": 2}, {"value": 9, "cost": 3, "requires": [0]}, {"value": 4, "cost": 1}]}"#;
    let selection = Selection::parse(text).unwrap();
    assert_eq!(
        [&[0, 1][..], &[1], &[0, 1, 2]].map(|chosen| selection.evaluate(chosen).unwrap()),
        [(10, true), (9, false), (14, false)]
    );
    assert!(selection.evaluate(&[0, 0]).is_err() && selection.evaluate(&[3]).is_err());
    for (old, new, expected) in [
        ("[0]", "[3]", "item 1 requires 3"),
        ("next-release", "knapsack", "item 1 has `requires`"),
        ("9", "-9", "line 2"),
    ] {
        assert!(Selection::parse(&text.replace(old, new)).unwrap_err().contains(expected));
    }
}
