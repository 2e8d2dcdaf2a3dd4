//! What the instrumented library holds: its sites, and which function of the catalogue each is in.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result};
use sbst::abi::{self, Datum};
use sbst_search::{BranchId, Cause, Causes, FunctionId, Graph, SiteId, SiteKind};

use super::Build;
use super::statics::SharedState;
use crate::catalogue::Owner;
use crate::plan::{Call, FunctionIndex, Planner};
use crate::project::Invocation;
use crate::source::Place;

pub struct Inventory {
    pub graph: Graph,
    sites: Vec<Site>,
    /// In the order of the source.
    pub entries: Vec<Entry>,
    /// The indices of the calls whose harness is there.
    callable: Vec<usize>,
    /// The sites of the functions of each name and place, in the order of their expansion.
    spans: BTreeMap<(String, Place), Vec<Range<u32>>>,
    /// The functions that use a static which can change.
    sharing: BTreeSet<FunctionId>,
}

pub struct Site {
    pub place: Place,
    /// The condition or the pattern, as it was written.
    pub text: String,
    /// For an arm, the start of its `match`.
    pub head: Option<SiteId>,
}

/// One function of the crate.
pub struct Entry {
    pub name: String,
    /// The trait that it implements a method of.
    pub of_trait: Option<String>,
    pub place: Place,
    /// There is none for a function inside another.
    pub function: Option<FunctionIndex>,
    /// Its own probes, and then those of the macros that it expands.
    pub probes: Vec<FunctionId>,
    /// Why its branches are not known.
    pub unprobed: Option<String>,
}

/// A row of the library's table.
struct Probed {
    id: FunctionId,
    name: String,
    /// Without the crate.
    module: String,
    place: Place,
    unprobed: Option<String>,
}

impl Inventory {
    pub fn new(table: &Datum, planner: Planner, invocation: &Invocation) -> Result<Self> {
        let mut inventory = Self {
            graph: Graph::default(),
            sites: Vec::new(),
            entries: Vec::new(),
            callable: Vec::new(),
            spans: BTreeMap::new(),
            sharing: BTreeSet::new(),
        };
        let probed =
            inventory.read(table, invocation).context("the library's table of sites is damaged")?;
        let (sources, state) = (planner.sources, SharedState::of(planner.sources));
        let shares = |row: &&Probed| {
            let spot = sources.function(&row.place, &row.name);
            spot.is_some_and(|spot| state.is_used_by(&sources.files[&row.place.file], spot))
        };
        inventory.sharing = probed.iter().filter(shares).map(|row| row.id).collect();
        let (fragments, functions) = probed.into_iter().partition(|row| row.name.is_empty());
        inventory.list(functions, planner);
        inventory.adopt(fragments, planner);
        Ok(inventory)
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// Whether a run that takes these branches may disturb other tests, or be disturbed by them.
    pub fn shares_state(&self, branches: &[BranchId]) -> bool {
        branches.iter().any(|branch| self.sharing.contains(&self.graph.function(branch.site())))
    }

    /// The sites of the `nth` function that has this name and place.
    pub fn sites_of(&self, key: &(String, Place), nth: usize) -> Option<Range<u32>> {
        self.spans.get(key)?.get(nth).cloned()
    }

    pub fn entry(&self, function: FunctionIndex) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.function == Some(function))
    }

    /// The planned calls that cannot be searched after all, each with the reason.
    pub fn uncallable(&self, calls: &[Call], build: &Build) -> Vec<(FunctionIndex, String)> {
        let reasons = calls.iter().enumerate().filter_map(|(at, call)| {
            let entry = self.entry(call.function)?;
            let reason = match build.rejected.get(&at) {
                Some(said) => format!("a call of it does not compile: {said}; call it from a function with plainer types"),
                None if entry.probes.is_empty() => entry.unprobed.clone()?,
                None if !self.callable.contains(&at) => "its harness was compiled out; test it through a caller".into(),
                None => return None,
            };
            Some((call.function, reason))
        });
        reasons.collect()
    }

    /// An entry's branches. A function with none has one: being called.
    pub fn branches(&self, entry: &Entry) -> Vec<BranchId> {
        let goals = entry.probes.iter().flat_map(|&function| self.graph.goals(function).skip(1));
        let branches: Vec<_> = goals.collect();
        let called = entry.probes.first().map(|&own| self.graph.entry(own));
        if branches.is_empty() { called.into_iter().collect() } else { branches }
    }

    fn read(&mut self, table: &Datum, invocation: &Invocation) -> Option<Vec<Probed>> {
        use Datum::{List, Text, Unsigned};
        let number = |datum: &Datum| if let Unsigned(n) = datum { Some(*n as usize) } else { None };
        let place = |file: &str, line: &u128| Place {
            file: invocation.resolve(file),
            line: *line as usize,
        };
        let List(parts) = table else { return None };
        let [List(functions), List(callable)] = &parts[..] else { return None };
        self.callable = callable.iter().filter_map(number).collect();
        let (mut probed, mut flags) = (Vec::new(), Vec::new());
        for function in functions {
            let List(fields) = function else { return None };
            let [Text(name), Text(module), Text(file), Unsigned(line), Text(unprobed), List(sites)] =
                &fields[..]
            else {
                return None;
            };
            let (mut nodes, first) = (Vec::new(), self.sites.len());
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
                    abi::SiteKind::Operator => SiteKind::Absent,
                };
                nodes.push((
                    kind,
                    parents.iter().filter_map(number).map(|n| (n as u32 / 2, n % 2 == 1)).collect(),
                ));
                flags.extend((!causes.is_empty()).then_some((self.sites.len(), first, causes)));
                let head = parents
                    .first()
                    .and_then(number)
                    .filter(|_| kind == SiteKind::Arm)
                    .map(|n| SiteId((first + n / 2) as u32));
                self.sites.push(Site { place: place(file, line), text: text.clone(), head });
            }
            self.spans
                .entry((name.clone(), place(file, line)))
                .or_default()
                .push(first as u32..self.sites.len() as u32);
            probed.push(Probed {
                id: self.graph.add_function(nodes),
                name: name.clone(),
                module: module.split_once("::").map_or("", |(_, rest)| rest).replace("r#", ""),
                place: place(file, line),
                unprobed: Some(unprobed.clone()).filter(|reason| !reason.is_empty()),
            });
        }
        for (site, first, causes) in flags {
            self.graph.explain(SiteId(site as u32), read_causes(causes, first as u32)?);
        }
        Some(probed)
    }

    /// Pairs the catalogue's functions with the table's. A macro can make several of one name at
    /// one place, and those pair up in order.
    fn list(&mut self, mut rows: Vec<Probed>, planner: Planner) {
        let catalogue = planner.catalogue;
        for (at, function) in catalogue.functions.iter().enumerate() {
            let is_it = |row: &Probed| {
                let is_in_module = !matches!(&function.owner, Owner::Free(item) if item.path.parent().to_string() != row.module);
                row.name == function.name && row.place == function.place && is_in_module
            };
            let row = rows.iter().position(is_it).map(|at| rows.remove(at));
            self.entries.push(Entry {
                name: catalogue.name_of(function),
                of_trait: if let Owner::TraitImpl { of, .. } = &function.owner {
                    Some(of.to_string())
                } else {
                    None
                },
                place: function.place.clone(),
                function: Some(FunctionIndex(at)),
                probes: row.iter().map(|row| row.id).collect(),
                unprobed: row.map_or_else(
                    || Some("sbst could not add probes to it".into()),
                    |row| row.unprobed,
                ),
            });
        }
        for row in rows {
            let around =
                self.around(&row.place, planner).map_or(&row.module, |at| &self.entries[at].name);
            let name = if around.is_empty() { row.name } else { format!("{around}::{}", row.name) };
            let (place, probes, unprobed) = (row.place, vec![row.id], row.unprobed);
            self.entries.push(Entry {
                name,
                of_trait: None,
                place,
                function: None,
                probes,
                unprobed,
            });
        }
        self.entries.sort_by(|a, b| a.place.cmp(&b.place));
    }

    /// Gives each expansion of a macro to the function that it is in.
    fn adopt(&mut self, fragments: Vec<Probed>, planner: Planner) {
        for fragment in fragments {
            if let Some(at) = self
                .around(&fragment.place, planner)
                .filter(|&at| !self.entries[at].probes.is_empty())
            {
                self.entries[at].probes.push(fragment.id);
            }
        }
    }

    /// The index of the innermost entry around a place.
    fn around(&self, place: &Place, planner: Planner) -> Option<usize> {
        let contains = |entry: &Entry| {
            let name = entry.name.rsplit("::").next().unwrap_or_default();
            let written = || planner.sources.function(&entry.place, name);
            entry.place.file == place.file
                && entry.place.line <= place.line
                && (entry.place.line == place.line
                    || written().is_some_and(|spot| spot.lines.contains(&place.line)))
        };
        (0..self.entries.len())
            .filter(|&at| contains(&self.entries[at]))
            .max_by_key(|&at| self.entries[at].place.line)
    }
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
        let (ways, branch) = (
            causes.get_mut(value as usize)?,
            SiteId(first + outcome as u32 / 2).branch(outcome % 2 == 1),
        );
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

impl Entry {
    /// Its name, with the trait where that is what tells it from another.
    pub fn label(&self) -> String {
        self.of_trait
            .as_ref()
            .map_or_else(|| self.name.clone(), |of| format!("{} ({of})", self.name))
    }
}
