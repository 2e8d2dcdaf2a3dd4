//! Reads an entry of `instances` that has a `command`.

use std::path::Path;

use super::mistake::Mistake;
use super::program;
use super::yaml::{Node, Table};
use crate::own_problem::{OwnProblem, Space};

pub const KEYS: [&str; 8] =
    ["command", "name", "sources", "optimum", "bits", "permutation", "reals", "bounds"];
const SPACES: [&str; 3] = ["bits", "permutation", "reals"];
const MOST_VARIABLES: u64 = 100_000;
/// With this limit, the width of a range is finite.
const LARGEST_BOUND: f64 = 1e300;

pub fn read(entry: &Node, keys: &Table, folder: &Path) -> Result<OwnProblem, Mistake> {
    let given = Vec::from_iter(keys.iter().filter(|(key, _)| SPACES.contains(key)));
    let [(kind, count)] = given[..] else {
        return Err(entry.mistake(
            "a problem needs one kind of solution",
            "give it `bits`, `permutation` or `reals`, with their number",
        ));
    };
    let count = count.whole(1..=MOST_VARIABLES)? as usize;
    let space = match (kind, keys.get("bounds")) {
        ("reals", _) => Space::Reals(bounds(keys.required("bounds")?, count)?),
        (_, Some(bounds)) => {
            return Err(bounds.mistake("only `reals` have bounds", "remove that line"));
        }
        ("bits", _) => Space::Bits(count),
        _ => Space::Permutation(count),
    };
    let (command, sources) = program::read(keys, folder)?;
    Ok(OwnProblem { command, sources, space })
}

/// One pair for all the numbers, or a pair for each.
fn bounds(node: &Node, count: usize) -> Result<Vec<[f64; 2]>, Mistake> {
    let help = "give the least and the greatest value, as in `[-5, 5]`, or a list with such a pair for each number";
    let pair = |node: &Node| match &node.list()?[..] {
        [min, max] => {
            let min = min.number(-LARGEST_BOUND..=LARGEST_BOUND)?;
            let max = max.number(-LARGEST_BOUND..=LARGEST_BOUND)?;
            if min <= max {
                Ok([min, max])
            } else {
                Err(node.mistake(format!("{min} is above {max}"), help))
            }
        }
        _ => Err(node.mistake("this is no pair", help)),
    };
    match node.list()? {
        items if items[0].text().is_ok() => Ok(vec![pair(node)?; count]),
        items if items.len() == count => items.iter().map(pair).collect(),
        items => {
            Err(node.mistake(format!("there are {} pairs for {count} numbers", items.len()), help))
        }
    }
}
