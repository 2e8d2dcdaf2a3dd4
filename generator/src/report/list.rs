//! What `sbst list` prints: each function, and then what keeps some from being called.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use heck::ToSnakeCase;

use super::style::{FAINT, section};
use super::terminal::name_width;
use crate::model::ListedFunction;
use crate::util::{counted, printable};

const MOST_NAMES: usize = 3;

/// `features` has those that are off, each with how many places in the code ask for it.
pub fn show_list(
    out: &mut dyn Write,
    functions: &[ListedFunction],
    features: &BTreeMap<String, usize>,
) -> io::Result<()> {
    let width = name_width(functions.iter());
    for function in functions {
        let name = function.label();
        let branches = counted(function.branches, "branch");
        let place = printable(&format!("{}:{}", function.file.display(), function.line));
        let reason = function
            .skipped
            .as_ref()
            .map(|reason| format!("   {FAINT}skipped: {}{FAINT:#}", printable(reason)));
        writeln!(out, "{name:width$}   {branches:>12}   {place}{}", reason.unwrap_or_default())?;
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for function in functions {
        let Some(reason) = &function.skipped else { continue };
        groups.entry(function.wanted.as_ref().ok_or(reason)).or_default().push(function);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    section(out, "Skipped", groups.iter().map(|(cause, members)| group(*cause, members)))?;
    let feature = |(name, &count): (&String, _)| {
        printable(&format!("`--features {name}` adds the code in {}", counted(count, "place")))
    };
    section(out, "Not in this build", features.iter().map(feature))
}

/// The functions that need a factory of one type, or else have one reason.
fn group(cause: Result<&String, &String>, members: &[&ListedFunction]) -> String {
    let names: Vec<_> = members.iter().take(MOST_NAMES).map(|it| it.label()).collect();
    let more = if members.len() > MOST_NAMES { ", …" } else { "" };
    let who = format!("{} ({}{more})", counted(members.len(), "function"), names.join(", "));
    let ty = match cause {
        Ok(ty) => printable(ty),
        Err(reason) => return format!("{who}: {}", printable(reason)),
    };
    let path = ty.split(['<', '+']).next().unwrap_or_default();
    let name = format!("any_{}", path.rsplit("::").next().unwrap_or_default().to_snake_case());
    format!(
        "{who}: a factory is missing. Fill this in, in the crate's root file. sbst searches its arguments
      #[cfg(test)]
      fn {name}(number: u8) -> {ty} {{ todo!() }}
    and add to sbst.toml
      factories = [\"{name}\"]"
    )
}
