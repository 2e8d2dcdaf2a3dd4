//! Reads `sbst.toml`. The stages that know the crate resolve the names in it.

use crate::error::Exit;
use crate::{progress, util};
use anyhow::Result;
use serde::Deserialize;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::path::PathBuf;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const FILE_NAME: &str = "sbst.toml";
/// The newest version of the format, which is also that of a file that states none.
const FORMAT: u32 = 1;

/// A string, and where it is in the file.
pub type Text = Spanned<String>;
/// Flags of the command line, by their names.
pub type Flags = BTreeMap<Text, Spanned<toml::Value>>;

#[derive(Default)]
pub struct Config {
    path: PathBuf,
    text: String,
    pub keys: Keys,
    /// Whether the file serves several crates, so that a name need not mean anything in each.
    pub is_shared: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    #[serde(rename = "format")]
    _format: u32,
    pub targets: Vec<Text>,
    pub exclude: Vec<Text>,
    pub factories: Vec<Text>,
    /// The functions that must return `true` or `Ok`, or else not panic.
    pub properties: Vec<Text>,
    /// The reason for which each finding is no bug, by its id.
    pub dismissed: BTreeMap<Text, Text>,
    pub search: Flags,
    pub limits: Flags,
    /// The rules for functions, by a name, a path or a glob.
    pub functions: BTreeMap<Text, FunctionKeys>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FunctionKeys {
    /// A range for each parameter.
    pub bounds: BTreeMap<Text, Text>,
    /// A function for each parameter.
    pub factories: BTreeMap<Text, Text>,
    pub requires: Vec<Text>,
    /// The names or the globs of the tests that are not to be written.
    pub declined: Vec<Text>,
}

/// What a key's value has to be.
#[derive(Clone, Copy)]
enum Form {
    Number,
    Range,
    List,
    Table,
}

/// The fields of [`Keys`].
const KEYS: [(&str, Form); 9] = [
    ("format", Form::Number),
    ("targets", Form::List),
    ("exclude", Form::List),
    ("factories", Form::List),
    ("properties", Form::List),
    ("dismissed", Form::Table),
    ("search", Form::Table),
    ("limits", Form::Table),
    ("functions", Form::Table),
];

/// The fields of [`FunctionKeys`].
const FUNCTION_KEYS: [(&str, Form); 4] = [
    ("bounds", Form::Table),
    ("factories", Form::Table),
    ("requires", Form::List),
    ("declined", Form::List),
];

impl Config {
    /// The file in the first of the folders that has one, each with whether it serves several
    /// crates. Without any, every key has its default.
    pub fn find<'a>(folders: impl IntoIterator<Item = (&'a Path, bool)>) -> Result<Self> {
        let mut paths =
            folders.into_iter().map(|(folder, is_shared)| (folder.join(FILE_NAME), is_shared));
        let Some((path, is_shared)) = paths.find(|(path, _)| path.exists()) else {
            return Ok(Self::default());
        };
        let text = std::fs::read_to_string(&path).map_err(|error| {
            let message = format!("cannot read {}: {error}", util::shown_path(&path).display());
            Exit::Usage.because(message, "it has to be a text file, saved as UTF-8")
        })?;
        Ok(Self { is_shared, ..Self::parse(path, &text)? })
    }

    fn parse(path: PathBuf, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let config = Self { path, text, ..Self::default() };
        let mut file = DeTable::parse(&config.text).map_err(|error| config.rejection(&error))?;
        config.check_format(file.get_ref())?;
        config.check_table(file.get_ref(), &KEYS)?;
        let functions = file.get_mut().get_mut("functions").and_then(table_mut);
        for (_, rules) in functions.into_iter().flatten() {
            config.check_form(rules, Form::Table)?;
            let Some(rules) = table_mut(rules) else { continue };
            config.check_table(rules, &FUNCTION_KEYS)?;
            if let Some(bounds) = rules.get_mut("bounds").and_then(table_mut) {
                *bounds = flattened(std::mem::take(bounds));
                bounds.values().try_for_each(|range| config.check_form(range, Form::Range))?;
            }
        }
        let keys = Keys::deserialize(toml::Deserializer::from(file));
        let keys = keys.map_err(|error| config.rejection(&error))?;
        Ok(Self { keys, ..config })
    }

    fn rejection(&self, error: &toml::de::Error) -> anyhow::Error {
        let said = error.message();
        let before = self.text.get(..error.span().unwrap_or_default().start).unwrap_or_default();
        let line = self.text.lines().nth(before.matches('\n').count()).unwrap_or_default();
        let help = match said.contains("must be quoted") || said.ends_with("expected a string") {
            true => "text goes in double quotes",
            false if line.trim_start().starts_with('[') && line.contains([':', '*']) => {
                "a name with `::` or `*` goes in double quotes, as in `[functions.\"Date::new\"]`"
            }
            false => "correct that line",
        };
        self.mistake(error.span().unwrap_or_default(), said, help)
    }

    /// The version is checked first, because the other keys of a later format may be unknown.
    fn check_format(&self, file: &DeTable) -> Result<()> {
        let Some(format) = file.get("format") else { return Ok(()) };
        self.check_form(format, Form::Number)?;
        let number = format
            .get_ref()
            .as_integer()
            .and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok());
        let help = match number.unwrap_or(i64::MAX).cmp(&FORMAT.into()) {
            Ordering::Equal => return Ok(()),
            Ordering::Greater => "install a newer sbst".into(),
            Ordering::Less => format!("write `format = {FORMAT}`"),
        };
        let message = format!(
            "format {} is unknown; this sbst reads format {FORMAT}",
            &self.text[format.span()]
        );
        Err(self.mistake(format.span(), message, help))
    }

    /// Finds the common mistakes before serde does, which would report them only as text.
    fn check_table(&self, table: &DeTable, keys: &[(&str, Form)]) -> Result<()> {
        table.iter().try_for_each(|(key, value)| {
            match keys.iter().find(|(name, _)| name == key.get_ref()) {
                Some((_, form)) => self.check_form(value, *form),
                None => Err(self.unknown_key(
                    key.span(),
                    key.get_ref(),
                    keys.iter().map(|(name, _)| *name),
                )),
            }
        })
    }

    fn check_form(&self, value: &Spanned<DeValue>, form: Form) -> Result<()> {
        let (message, help) = match (form, value.get_ref()) {
            (Form::Number, DeValue::Integer(_))
            | (Form::Range, DeValue::String(_))
            | (Form::List, DeValue::Array(_))
            | (Form::Table, DeValue::Table(_)) => return Ok(()),
            (Form::Number, _) => ("expected a whole number", "write it bare, as in `format = 1`"),
            (Form::Range, _) => {
                ("expected a range", "write it as text, as in `month = \"1..=12\"`")
            }
            (Form::List, _) => ("expected a list", "put it in brackets, as in `[\"…\"]`"),
            (Form::Table, _) => (
                "expected a table",
                "give it keys, as in `{ name = \"…\" }` or under a `[heading]`",
            ),
        };
        Err(self.mistake(value.span(), message, help))
    }

    pub fn unknown_key<'a>(
        &self,
        span: Range<usize>,
        key: &str,
        valid: impl Iterator<Item = &'a str>,
    ) -> anyhow::Error {
        let valid = util::nearest_first(key, valid);
        let help = format!("the nearest is `{}`. Here it may be: {}", valid[0], valid.join(", "));
        self.mistake(span, format!("unknown key `{key}`"), help)
    }

    pub fn mistake(
        &self,
        span: Range<usize>,
        message: impl Display,
        help: impl Into<String>,
    ) -> anyhow::Error {
        Exit::Usage.because(format!("{message}\n  --> {}", self.place(span)), help)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn warn(&self, span: Range<usize>, message: &str, help: &str) {
        let text = format!("warning: {message}\n  --> {}\n  help: {help}", self.place(span));
        progress::note(&util::printable_lines(&text));
    }

    /// The file and the line of a part of the text.
    pub fn place(&self, span: Range<usize>) -> String {
        let line = 1 + self.text.get(..span.start).unwrap_or_default().matches('\n').count();
        format!("{}:{line}", util::shown_path(&self.path).display())
    }
}

fn table_mut<'v, 't>(value: &'v mut Spanned<DeValue<'t>>) -> Option<&'v mut DeTable<'t>> {
    if let DeValue::Table(table) = value.get_mut() { Some(table) } else { None }
}

/// TOML reads `event.Key = …` as a table in a table. This makes it one key, as if it were quoted.
fn flattened(table: DeTable) -> DeTable {
    let mut flat = DeTable::new();
    for (key, mut value) in table {
        match table_mut(&mut value) {
            Some(inner) => {
                flat.extend(flattened(std::mem::take(inner)).into_iter().map(|(rest, value)| {
                    (Spanned::new(key.span(), format!("{key}.{rest}").into()), value)
                }))
            }
            None => drop(flat.insert(key, value)),
        }
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Advice;

    fn mistake(text: &str) -> String {
        let Err(error) = Config::parse("sbst.toml".into(), text) else {
            panic!("{text} is accepted")
        };
        let Advice { message, help, .. } = error.downcast().unwrap();
        format!("{message}; {help}")
    }

    #[test]
    fn an_unknown_key_is_shown_with_its_line_and_the_nearest_key() {
        assert!(
            mistake("exclud = []")
                .starts_with("unknown key `exclud`\n  --> sbst.toml:1; the nearest is `exclude`.")
        );
        assert!(
            mistake("[functions.f]\nbound = {}")
                .starts_with("unknown key `bound`\n  --> sbst.toml:2; the nearest is `bounds`.")
        );
    }

    #[test]
    fn a_lone_name_is_told_to_be_a_list() {
        assert!(mistake("targets = \"f\"").starts_with("expected a list\n  --> sbst.toml:1;"));
        assert!(
            mistake("[functions.f]\n\nrequires = \"n > 0\"")
                .starts_with("expected a list\n  --> sbst.toml:3;")
        );
    }

    #[test]
    fn only_text_is_told_to_be_in_quotes() {
        assert!(mistake("format = \"1\"").ends_with("write it bare, as in `format = 1`"));
        for text in ["targets = [parse]", "targets = [1]", "[functions.f]\nfactories.n = 5"] {
            assert!(mistake(text).ends_with("text goes in double quotes"), "{}", mistake(text));
        }
        assert!(mistake("[functions.Date::new]").ends_with("`[functions.\"Date::new\"]`"));
        assert!(mistake("[functions.f]\nbounds.n = [0, 3]").ends_with("`month = \"1..=12\"`"));
        for text in ["format = 1\nformat = 1", "[search", "search = 3", "format = 0"] {
            assert!(!mistake(text).contains("quotes"), "{}", mistake(text));
        }
    }

    #[test]
    fn a_later_format_is_refused_before_its_keys_are_read() {
        assert!(mistake("format = 2\nnovelty = 1").starts_with("format 2 is unknown"));
    }

    #[test]
    fn every_listed_key_is_read() {
        let lines = |keys: &[(&str, Form)]| -> String {
            let line = |(name, form): &(&str, Form)| match form {
                Form::List => format!("{name} = []\n"),
                Form::Number | Form::Range => format!("{name} = 1\n"),
                Form::Table => format!("{name} = {{}}\n"),
            };
            keys.iter().map(line).collect()
        };
        for text in [lines(&KEYS), format!("\u{feff}[functions.f]\r\n{}", lines(&FUNCTION_KEYS))] {
            assert!(Config::parse("sbst.toml".into(), &text).is_ok(), "{text}");
        }
    }
}
