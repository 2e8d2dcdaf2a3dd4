//! Reads an experiment's file, and the instance files that it names.

mod instances;
mod solvers;
#[cfg(test)]
mod tests;
mod yaml;

use std::path::{Path, PathBuf};

pub use instances::{Contents, Functions, Optimum, Source};
use yaml::Node;

use crate::manifest::{Budget, Configuration};
use crate::solver::Solver;

/// The newest version of the format, which is also that of a file that states none.
const FORMAT: u64 = 1;
const KEYS: [&str; 9] = [
    "format",
    "name",
    "description",
    "instances",
    "solvers",
    "runs",
    "firstSeed",
    "warmupRuns",
    "budget",
];
const MOST_BYTES: u64 = 1 << 20;
const MOST_RUNS: u64 = 10_000;
const LONGEST_NAME: usize = 100;

/// What a file asks for.
#[derive(Debug)]
pub struct Experiment {
    pub(crate) configuration: Configuration,
    /// That of the file, which its paths start from.
    pub folder: PathBuf,
    /// Where the instances come from.
    pub sources: Vec<Source>,
    /// In the order of the file.
    pub solvers: Vec<Solver>,
}

/// Something wrong in the file.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    /// From one.
    pub line: usize,
    /// It names the key.
    pub message: String,
    /// The next step.
    pub help: String,
}

impl Mistake {
    /// A mistake on a line.
    pub fn new(line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: help.into() }
    }
}

impl Experiment {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, Mistake> {
        let text = read_text(path, MOST_BYTES).map_err(|reason| {
            Mistake::new(
                1,
                format!("cannot read the file: {reason}"),
                "name an experiment's YAML file, saved as UTF-8",
            )
        })?;
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        Self::parse(&text, path.parent().unwrap_or(&path))
    }

    /// The folder of its results has this name.
    pub fn name(&self) -> &str {
        &self.configuration.name
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, Mistake> {
        let root = yaml::parse(text)?;
        // A later format may have keys that are unknown here.
        if let Some(format) = root.entries(|_| Ok(()))?.get("format")
            && format.whole(0..=u64::MAX)? != FORMAT
        {
            return Err(format.mistake(
                format!("{} is unknown; this sbst reads format {FORMAT}", format.text()?),
                "install a newer sbst",
            ));
        }
        let keys = root.table(&KEYS)?;
        let budget = keys.required("budget")?.table(&["maxEvaluations", "maxSeconds"])?;
        let configuration = Configuration {
            name: name(keys.required("name")?)?,
            description: keys
                .optional("description", |node| node.text().map(|text| text.trim().into()))?
                .unwrap_or_default(),
            runs: keys.optional("runs", |node| node.whole(1..=MOST_RUNS))?.unwrap_or(30),
            first_seed: keys.optional("firstSeed", |node| node.whole(0..=1 << 52))?.unwrap_or(1),
            warmup_runs: keys
                .optional("warmupRuns", |node| node.whole(0..=MOST_RUNS))?
                .unwrap_or(1),
            budget: Budget {
                max_evaluations: budget
                    .optional("maxEvaluations", |node| node.whole(1..=u64::MAX))?,
                max_seconds: budget.required("maxSeconds")?.number(0.001..=1e6)?,
            },
            text: text.into(),
        };
        let sources = instances::read(keys.required("instances")?, folder)?;
        let solvers = solvers::read(keys.required("solvers")?, &sources, folder)?;
        Ok(Self { configuration, folder: folder.into(), sources, solvers })
    }
}

fn name(node: &Node) -> Result<String, Mistake> {
    let name = node.text()?.trim();
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || " -_.,+()".contains(c));
    if is_plain && name.len() <= LONGEST_NAME {
        return Ok(name.into());
    }
    let help = format!(
        "start with a letter or a digit, go on with those, spaces and `-_.,+()`, and stay within {LONGEST_NAME} bytes"
    );
    Err(node.mistake("it cannot be the name of a folder", help))
}

/// A file's text without a byte order mark. Windows PowerShell saves it as UTF-16.
fn read_text(path: &Path, most_bytes: u64) -> Result<String, String> {
    use std::io::Read;
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > most_bytes {
        return Err(format!("it has more than {} MiB", most_bytes >> 20));
    }
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
        char::decode_utf16(units).collect::<Result<String, _>>().map_err(|error| error.to_string())
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            format!("line {} is not UTF-8", before.split(|&byte| byte == b'\n').count())
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The paths that a pattern matches, sorted. `*` stays within a folder, and `**` crosses them. No
/// wildcard leads into a hidden folder, or into one that cargo builds in.
fn expand(node: &Node, folder: &Path) -> Result<Vec<PathBuf>, Mistake> {
    let text = node.text()?;
    if folder.join(text).exists() {
        return Ok(vec![folder.join(text)]);
    }
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(text);
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&pattern.to_string_lossy(), options).map_err(|error| {
        node.mistake(
            format!("`{text}` is no valid pattern: {}", error.msg),
            "`**` has to be a whole part of the path, as in `a/**/*.json`",
        )
    })?;
    let is_built = |path: &Path| {
        let mut inside = path.ancestors().take_while(|above| !folder.starts_with(above));
        inside.any(|above| above.join("CACHEDIR.TAG").exists())
    };
    Ok(paths.flatten().filter(|path| !is_built(path)).collect())
}

/// A path as the file would spell it.
fn shown(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).display().to_string()
}
