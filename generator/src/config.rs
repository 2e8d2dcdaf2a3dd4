//! Reads `sbst.toml`. The stages that know the crate resolve the names in it.

use crate::error::Exit;
use crate::{progress, util};
use anyhow::Result;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::path::PathBuf;
use toml::Spanned;
use toml::de::DeTable;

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
}

/// Whether a key's value has to be a list.
enum Form {
    List,
    Other,
}

/// The fields of [`Keys`].
const KEYS: [(&str, Form); 7] = [
    ("format", Form::Other),
    ("targets", Form::List),
    ("exclude", Form::List),
    ("factories", Form::List),
    ("search", Form::Other),
    ("limits", Form::Other),
    ("functions", Form::Other),
];

/// The fields of [`FunctionKeys`].
const FUNCTION_KEYS: [(&str, Form); 3] =
    [("bounds", Form::Other), ("factories", Form::Other), ("requires", Form::List)];

/// The version is read first and alone, because the other keys of a later format may be unknown.
#[derive(Deserialize)]
struct Version {
    format: Option<Spanned<u32>>,
}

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
        let version: Version = toml::from_str(&config.text).map_err(|e| config.rejection(&e))?;
        if let Some(format) = version.format.filter(|format| *format.get_ref() != FORMAT) {
            let message = format!("format {format} is unknown; this sbst reads format {FORMAT}");
            return Err(config.mistake(format.span(), message, "install a newer sbst"));
        }
        config.check_keys()?;
        let keys = toml::from_str(&config.text).map_err(|error| config.rejection(&error))?;
        Ok(Self { keys, ..config })
    }

    fn rejection(&self, error: &toml::de::Error) -> anyhow::Error {
        let help = "correct that line; text goes in double quotes";
        self.mistake(error.span().unwrap_or_default(), error.message(), help)
    }

    /// Finds the common mistakes before serde does, which would report them only as text.
    fn check_keys(&self) -> Result<()> {
        let file = DeTable::parse(&self.text).map_err(|error| self.rejection(&error))?;
        self.check_table(file.get_ref(), &KEYS)?;
        let functions = file.get_ref().get("functions").and_then(|all| all.get_ref().as_table());
        let mut tables =
            functions.into_iter().flatten().filter_map(|(_, one)| one.get_ref().as_table());
        tables.try_for_each(|table| self.check_table(table, &FUNCTION_KEYS))
    }

    fn check_table(&self, table: &DeTable, keys: &[(&str, Form)]) -> Result<()> {
        for (key, value) in table {
            match keys.iter().find(|(name, _)| name == key.get_ref()) {
                None => {
                    return Err(self.unknown_key(
                        key.span(),
                        key.get_ref(),
                        keys.iter().map(|(name, _)| *name),
                    ));
                }
                Some((_, Form::List)) if !value.get_ref().is_array() => {
                    let help = "put it in brackets, as in `[\"…\"]`";
                    return Err(self.mistake(value.span(), "expected a list", help));
                }
                Some(_) => {}
            }
        }
        Ok(())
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
    fn a_later_format_is_refused_before_its_keys_are_read() {
        assert!(mistake("format = 2\nnovelty = 1").starts_with("format 2 is unknown"));
    }

    #[test]
    fn every_listed_key_is_read() {
        let lines = |keys: &[(&str, Form)]| -> String {
            let line = |(name, form): &(&str, Form)| match form {
                Form::List => format!("{name} = []\n"),
                Form::Other if *name == "format" => "format = 1\n".into(),
                Form::Other => format!("{name} = {{}}\n"),
            };
            keys.iter().map(line).collect()
        };
        for text in [lines(&KEYS), format!("\u{feff}[functions.f]\r\n{}", lines(&FUNCTION_KEYS))] {
            assert!(Config::parse("sbst.toml".into(), &text).is_ok(), "{text}");
        }
    }
}
