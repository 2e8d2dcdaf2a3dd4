//! Reads the instrumented library's table of sites, and finds each site's function in the catalogue.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use sbst::abi::{self, Datum};
use sbst_search::{Cause, Causes, FunctionId, SiteId, SiteKind};

use super::build::Build;
use crate::analysis::{SharedState, rebound_names};
use crate::model::{Entry, FunctionIndex, Inventory, Owner, Place, Site, Visibility};
use crate::plan::{Planner, TestPlan};
use crate::project::Invocation;

/// A row of the library's table.
struct Probed {
    id: FunctionId,
    name: String,
    /// The path of the function's module, without the crate.
    module: String,
    place: Place,
    unprobed: Option<String>,
}

/// Reads the table that the loaded library reports, and matches its rows with the catalogue.
pub fn read_inventory(
    table: &Datum,
    planner: Planner,
    invocation: &Invocation,
) -> Result<Inventory> {
    let mut inventory = Inventory::default();
    let probed = read(&mut inventory, table, invocation)
        .context("the library's table of sites is damaged")?;
    let sources = planner.sources;
    let state = SharedState::of(planner.sources);
    let shares = |row: &&Probed| {
        let spot = sources.function(&row.place, &row.name);
        spot.is_some_and(|spot| state.is_used_by(&sources.files[&row.place.file], spot))
    };
    inventory.sharing = probed.iter().filter(shares).map(|row| row.id).collect();
    let rebound = |row: &Probed| {
        let spot = sources.function(&row.place, &row.name)?;
        Some((row.id, rebound_names(&sources.files[&row.place.file].text[spot.extent.clone()])))
    };
    inventory.rebound = probed.iter().filter_map(rebound).collect();
    let functions = &planner.catalogue.functions;
    inventory.helpers = functions.iter().map(|it| it.name.clone()).collect();
    for public in functions.iter().filter(|it| it.visibility == Visibility::Public) {
        inventory.helpers.remove(&public.name);
        inventory.members.insert(public.name.clone());
    }
    let types = planner.catalogue.types.values().filter(|it| it.item.public_path.is_some());
    let fields = types.flat_map(|it| &it.variants).flat_map(|it| &it.fields);
    let fields = fields.filter(|it| it.visibility == Visibility::Public);
    inventory.members.extend(fields.map(|it| it.name.clone()));
    let (fragments, functions) = probed.into_iter().partition(|row| row.name.is_empty());
    list(&mut inventory, functions, planner);
    adopt(&mut inventory, fragments, planner);
    Ok(inventory)
}

/// The planned calls that cannot be searched after all, each with the reason.
pub fn uncallable(
    inventory: &Inventory,
    plan: &TestPlan,
    build: &Build,
) -> Vec<(FunctionIndex, String)> {
    let built = (0..).zip(plan.selected_calls()).filter(|(at, _)| !plan.unbuilt.contains(at));
    let reasons = built.filter_map(|(at, call)| {
        let entry = inventory.entry(call.function)?;
        let reason = match build.rejected.get(&at) {
            Some(said) => format!(
                "a call of it does not compile: {said}; call it from a function with plainer types"
            ),
            None if entry.probes.is_empty() => entry.unprobed.clone()?,
            None if !inventory.callable.contains(&at) => {
                "its harness was compiled out; test it through a caller".into()
            }
            None => return None,
        };
        Some((call.function, reason))
    });
    reasons.collect()
}

fn read(inventory: &mut Inventory, table: &Datum, invocation: &Invocation) -> Option<Vec<Probed>> {
    use Datum::{List, Text, Unsigned};
    let number = |datum: &Datum| if let Unsigned(n) = datum { Some(*n as usize) } else { None };
    let place =
        |file: &str, line: &u128| Place { file: invocation.resolve(file), line: *line as usize };
    let List(parts) = table else { return None };
    let [List(functions), List(callable)] = &parts[..] else { return None };
    inventory.callable = callable.iter().filter_map(number).collect();
    let mut probed = Vec::new();
    let mut flags = Vec::new();
    for function in functions {
        let List(fields) = function else { return None };
        let [Text(name), Text(module), Text(file), Unsigned(line), Text(unprobed), List(sites)] =
            &fields[..]
        else {
            return None;
        };
        let mut nodes = Vec::new();
        let first = inventory.sites.len();
        for site in sites {
            let List(fields) = site else { return None };
            let [
                kind,
                Unsigned(compiled),
                Text(file),
                Unsigned(line),
                Text(text),
                List(parents),
                List(causes),
            ] = &fields[..]
            else {
                return None;
            };
            let kind = match abi::SiteKind::ALL.get(number(kind)?)? {
                _ if *compiled == 0 => SiteKind::Absent,
                abi::SiteKind::Entry => SiteKind::Entry,
                abi::SiteKind::Condition => SiteKind::Condition,
                abi::SiteKind::Match => SiteKind::Match,
                abi::SiteKind::Arm => SiteKind::Arm,
                abi::SiteKind::Guide => SiteKind::Guide,
                abi::SiteKind::Check => SiteKind::Check,
                abi::SiteKind::Region => SiteKind::Region,
                abi::SiteKind::Operator => SiteKind::Absent,
            };
            nodes.push((
                kind,
                parents.iter().filter_map(number).map(|n| (n as u32 / 2, n % 2 == 1)).collect(),
            ));
            flags.extend((!causes.is_empty()).then_some((inventory.sites.len(), first, causes)));
            let head = parents
                .first()
                .and_then(number)
                .filter(|_| kind == SiteKind::Arm)
                .map(|n| SiteId((first + n / 2) as u32));
            inventory.sites.push(Site { place: place(file, line), text: text.clone(), head });
        }
        inventory
            .spans
            .entry((name.clone(), place(file, line)))
            .or_default()
            .push(first as u32..inventory.sites.len() as u32);
        probed.push(Probed {
            id: inventory.graph.add_function(nodes),
            name: name.clone(),
            module: module.split_once("::").map_or("", |(_, rest)| rest).replace("r#", ""),
            place: place(file, line),
            unprobed: Some(unprobed.clone()).filter(|reason| !reason.is_empty()),
        });
    }
    for (site, first, causes) in flags {
        inventory.graph.explain(SiteId(site as u32), read_causes(causes, first as u32)?);
    }
    Some(probed)
}

/// Pairs the catalogue's functions with the table's. A macro can make several of one name at
/// one place, and those pair up in order.
fn list(inventory: &mut Inventory, rows: Vec<Probed>, planner: Planner) {
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    rows.into_iter().for_each(|row| by_place.entry(row.place.clone()).or_default().push(row));
    let catalogue = planner.catalogue;
    for (at, function) in catalogue.functions.iter().enumerate() {
        let is_it = |row: &Probed| {
            let is_in_module = !matches!(&function.owner, Owner::Free(item) if item.path.parent().to_string() != row.module);
            row.name == function.name && is_in_module
        };
        let rows = by_place.get_mut(&function.place);
        let row = rows.and_then(|rows| Some(rows.remove(rows.iter().position(is_it)?)));
        inventory.entries.push(Entry {
            name: catalogue.name_of(function),
            of_trait: if let Owner::TraitImpl { of, .. } = &function.owner {
                Some(of.to_string())
            } else {
                None
            },
            place: function.place.clone(),
            function: Some(FunctionIndex(at)),
            probes: row.iter().map(|row| row.id).collect(),
            unprobed: row
                .map_or_else(|| Some("sbst could not add probes to it".into()), |row| row.unprobed),
        });
    }
    for row in by_place.into_values().flatten() {
        let around = around(inventory, &row.place, planner)
            .map_or(&row.module, |at| &inventory.entries[at].name);
        let name = if around.is_empty() { row.name } else { format!("{around}::{}", row.name) };
        let place = row.place;
        let probes = vec![row.id];
        let unprobed = row.unprobed;
        inventory.entries.push(Entry {
            name,
            of_trait: None,
            place,
            function: None,
            probes,
            unprobed,
        });
    }
    inventory.entries.sort_by(|a, b| a.place.cmp(&b.place));
    let functions = inventory.entries.iter().zip(0..);
    inventory.positions = functions.filter_map(|(entry, at)| Some((entry.function?, at))).collect();
}

/// Gives each expansion of a macro to the function that it is in.
fn adopt(inventory: &mut Inventory, fragments: Vec<Probed>, planner: Planner) {
    for fragment in fragments {
        if let Some(at) = around(inventory, &fragment.place, planner)
            .filter(|&at| !inventory.entries[at].probes.is_empty())
        {
            inventory.entries[at].probes.push(fragment.id);
        }
    }
}

/// The index of the innermost entry around a place.
fn around(inventory: &Inventory, place: &Place, planner: Planner) -> Option<usize> {
    let entries = &inventory.entries;
    let is_before =
        |at: &usize| entries[*at].place.line <= place.line && entries[*at].place.file == place.file;
    let mut before: Vec<_> = (0..entries.len()).filter(is_before).collect();
    before.sort_by_key(|&at| entries[at].place.line);
    before.into_iter().rfind(|&at| {
        let entry = &entries[at];
        let name = entry.name.rsplit("::").next().unwrap_or_default();
        let written = || planner.sources.function(&entry.place, name);
        entry.place.line == place.line
            || written().is_some_and(|spot| spot.lines.contains(&place.line))
    })
}

/// `first` is the number of the first site of the flag's function.
fn read_causes(rows: &[Datum], first: u32) -> Option<Causes> {
    use Datum::{List, Unsigned};
    let mut causes = Causes::default();
    for row in rows {
        let List(fields) = row else { return None };
        let [Unsigned(value), Unsigned(way), Unsigned(outcome), Unsigned(is_avoided)] = fields[..]
        else {
            return None;
        };
        let ways = causes.get_mut(value as usize)?;
        let branch = SiteId(first + outcome as u32 / 2).branch(outcome % 2 == 1);
        ways.resize(ways.len().max(way as usize + 1), Vec::new());
        ways[way as usize].push(if is_avoided == 1 {
            Cause::Avoid(branch)
        } else {
            Cause::Take(branch)
        });
    }
    // A way with no causes is the flag's first value, which no input brings about.
    causes.iter_mut().for_each(|ways| ways.retain(|way| !way.is_empty()));
    Some(causes)
}
