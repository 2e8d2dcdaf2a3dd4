//! Reads the `instances` key of an experiment's file.

use std::path::{Path, PathBuf};

use super::mistake::Mistake;
use super::own_problem;
use super::paths::{expand, read_text, shown};
use super::yaml::{Node, Table};
use crate::own_problem::OwnProblem;
use crate::selection::Selection;

const KEYS: [&str; 8] =
    ["path", "optimum", "front", "command", "targets", "branch", "outcome", "features"];
const MOST_BYTES: u64 = 64 << 20;

/// A crate, an instance file or a problem's program.
#[derive(Debug)]
pub struct Source {
    /// The line of the source's entry in the experiment's file.
    pub line: usize,
    /// A folder with a `Cargo.toml`, a JSON file, or the folder in which a program runs.
    pub path: PathBuf,
    /// The path as the experiment's file would spell it.
    pub name: String,
    /// What is known of the best value.
    pub optimum: Option<Optimum>,
    /// The instances that the source holds.
    pub contents: Contents,
}

/// What a source holds.
#[derive(Debug)]
pub enum Contents {
    /// An instance for each function that has branches.
    Functions(Functions),
    /// One instance.
    Selection(Selection),
    /// One instance, with value and cost as two objectives.
    Front(Selection),
    /// One instance, which a program evaluates.
    Own(OwnProblem),
}

/// The functions of a crate that become instances.
#[derive(Debug)]
pub struct Functions {
    /// Names and globs of functions. If empty, the public API is taken.
    pub targets: Vec<String>,
    /// The one condition that counts, and the way that it has to come out.
    pub branch: Option<(String, bool)>,
    /// The cargo features to turn on.
    pub features: Vec<String>,
}

/// The best value that a solution can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Optimum {
    /// Every branch can be reached.
    All,
    /// The best value is this number.
    Value(f64),
}

pub fn read(node: &Node, folder: &Path) -> Result<Vec<Source>, Mistake> {
    let mut sources = Vec::new();
    for entry in node.list()? {
        if entry.entries(|_| Ok(())).is_ok_and(|keys| keys.get("command").is_some()) {
            sources.push(with_a_program(&entry, folder)?);
            continue;
        }
        let keys = entry.table_or_first(&KEYS)?;
        let front = keys.get("front");
        let is_a_front = front.map(Node::flag).transpose()?.unwrap_or(false);
        let pattern = keys.required("path")?;
        let mut paths: Vec<_> =
            expand(pattern, folder)?.into_iter().filter_map(source_path).collect();
        paths.sort();
        paths.dedup();
        if paths.is_empty() {
            let help =
                "name a folder with a Cargo.toml or a .json file, by its path from this file";
            return Err(pattern.mistake(format!("`{}` matches no instance", pattern.text()?), help));
        }
        for path in paths {
            let name = shown(&path, folder);
            let optimum = keys.optional("optimum", optimum)?;
            let (contents, own_optimum) = match (path.is_dir(), front.filter(|_| is_a_front)) {
                (true, Some(front)) => {
                    return Err(front.mistake(
                        format!("this is for JSON files, and {name} is none"),
                        "give the crates an entry of their own",
                    ));
                }
                (true, None) => (Contents::Functions(functions(&keys)?), None),
                (false, Some(_)) => (Contents::Front(selection(&keys, &path, &name)?), None),
                (false, None) => {
                    let selection = selection(&keys, &path, &name)?;
                    let own = selection.optimum.map(|it| Optimum::Value(it as f64));
                    (Contents::Selection(selection), own)
                }
            };
            sources.push(Source {
                line: entry.line,
                path,
                name,
                optimum: optimum.or(own_optimum),
                contents,
            });
        }
    }
    Ok(sources)
}

fn with_a_program(entry: &Node, folder: &Path) -> Result<Source, Mistake> {
    let keys = entry.table(&own_problem::KEYS)?;
    let problem = own_problem::read(entry, &keys, folder)?;
    Ok(Source {
        line: entry.line,
        path: folder.into(),
        name: keys
            .optional("name", |it| it.text().map(String::from))?
            .unwrap_or(problem.command.join(" ")),
        optimum: keys.optional("optimum", |it| it.number(f64::MIN..=f64::MAX))?.map(Optimum::Value),
        contents: Contents::Own(problem),
    })
}

/// The crate's folder or the JSON file that a path stands for. A `Cargo.toml` stands for its
/// folder.
fn source_path(path: PathBuf) -> Option<PathBuf> {
    if path.ends_with("Cargo.toml") {
        return path.parent().map(PathBuf::from);
    }
    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
        && path.is_file();
    (is_json || path.join("Cargo.toml").is_file()).then_some(path)
}

fn optimum(node: &Node) -> Result<Optimum, Mistake> {
    node.choice(&[("all", Optimum::All)])
        .or_else(|_| node.whole(0..=u64::MAX).map(|it| Optimum::Value(it as f64)))
}

fn functions(keys: &Table) -> Result<Functions, Mistake> {
    let outcome = keys.optional("outcome", Node::flag)?;
    let branch =
        if outcome.is_some() { Some(keys.required("branch")?) } else { keys.get("branch") };
    Ok(Functions {
        targets: keys.optional("targets", Node::texts)?.unwrap_or_default(),
        branch: branch
            .map(Node::text)
            .transpose()?
            .map(|text| (text.into(), outcome.unwrap_or(true))),
        features: keys.optional("features", Node::texts)?.unwrap_or_default(),
    })
}

fn selection(keys: &Table, path: &Path, name: &str) -> Result<Selection, Mistake> {
    let is_for_crates = |(key, node): &(&str, &Node)| {
        KEYS[4..].contains(key) || (*key == "optimum" && optimum(node).ok() == Some(Optimum::All))
    };
    if let Some((_, node)) = keys.iter().find(is_for_crates) {
        return Err(node.mistake(
            format!("this is for crates, and {name} is none"),
            "give the JSON files an entry of their own",
        ));
    }
    let pattern = keys.required("path")?;
    read_text(path, MOST_BYTES).and_then(|text| Selection::parse(&text)).map_err(|reason| {
        pattern.mistake(format!("{name} is no valid instance: {reason}"), "correct that file")
    })
}
