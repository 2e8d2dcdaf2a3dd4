//! The flags of a call of rustc, each in one spelling.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::util;

/// The flags that take a value and have a short name, with any long one.
const SHORT: [(&str, &str); 9] = [
    ("-A", "--allow"),
    ("-C", "--codegen"),
    ("-D", "--deny"),
    ("-F", "--forbid"),
    ("-L", ""),
    ("-W", "--warn"),
    ("-Z", ""),
    ("-l", ""),
    ("-o", ""),
];
/// The other flags that take a value.
const LONG: [&str; 18] = [
    "--cap-lints",
    "--cfg",
    "--check-cfg",
    "--color",
    "--crate-name",
    "--crate-type",
    "--diagnostic-width",
    "--edition",
    "--emit",
    "--error-format",
    "--extern",
    "--force-warn",
    "--json",
    "--out-dir",
    "--remap-path-prefix",
    "--remap-path-scope",
    "--sysroot",
    "--target",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flags(Vec<(String, Option<String>)>);

impl Flags {
    /// Returns the flags, and the crate root that stands among them.
    pub fn parse(words: impl Iterator<Item = String>) -> Result<(Self, PathBuf)> {
        let mut expanded = Vec::new();
        for word in words {
            match word.strip_prefix('@') {
                Some(file) => {
                    expanded.extend(util::read_text(file.as_ref())?.lines().map(String::from))
                }
                None => expanded.push(word),
            }
        }
        let (mut flags, mut root) = <(Self, PathBuf)>::default();
        let mut words = expanded.into_iter();
        while let Some(word) = words.next() {
            let (name, value) = match word.split_at_checked(2) {
                _ if !word.starts_with('-') => {
                    root = word.into();
                    continue;
                }
                Some(("--", _)) => {
                    word.split_once('=').map_or((&*word, None), |(a, b)| (a, Some(b)))
                }
                Some(("-O", "")) => ("-C", Some("opt-level=3")),
                Some((name, value)) if !value.is_empty() => (name, Some(value)),
                _ => (&*word, None),
            };
            let value = value.map(String::from);
            let short = SHORT.iter().find(|(short, long)| [short, long].contains(&&name));
            flags.0.push(match short.map(|(short, _)| *short) {
                Some(short) => (short.into(), value.or_else(|| words.next())),
                None if LONG.contains(&name) => (name.into(), value.or_else(|| words.next())),
                None => (word, None),
            });
        }
        Ok((flags, root))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|(flag, value)| (flag.as_str(), value.as_deref()))
    }

    pub fn values(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |(flag, _)| *flag == wanted).filter_map(|(_, value)| value)
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).last()
    }

    /// The value of an option of `-C` or `-Z`, which is empty if it is only named.
    pub fn option(&self, flag: &str, name: &str) -> Option<&str> {
        let named = self.values(flag).filter(|option| name_of(option) == name);
        named.last().map(|option| option.split_once('=').map_or("", |(_, value)| value))
    }

    /// The flag that sets the level of a lint, such as `-D`.
    pub fn level_of(&self, lint: &str) -> Option<&str> {
        let naming =
            self.iter().filter(|(_, value)| value.is_some_and(|it| name_of(it) == name_of(lint)));
        let levels: Vec<_> = naming.map(|(flag, _)| flag).collect();
        // Nothing overrides `forbid`.
        levels.iter().find(|flag| **flag == "-F").or(levels.last()).copied()
    }

    /// Adds a flag, which overrides an earlier one of its kind.
    pub fn add(&mut self, flag: &str, value: String) {
        self.0.push((flag.into(), Some(value)));
    }

    pub fn remove(&mut self, flag: &str, is_unwanted: impl Fn(&str) -> bool) {
        self.0.retain(|(name, value)| name != flag || !value.as_deref().is_some_and(&is_unwanted));
    }
}

/// The name of an option or a lint. rustc takes `_` and `-` in it for the same.
pub fn name_of(option: &str) -> String {
    option.split('=').next().unwrap_or_default().replace('_', "-")
}

#[test]
fn a_flag_is_read_in_each_of_its_spellings() {
    let line = "--crate-name demo --edition=2021 src/lib.rs -Copt-level=1 --codegen overflow_checks \
                -O --test --forbid=dead_code -A dead-code -Wunused --allow unused";
    let (flags, root) = Flags::parse(line.split(' ').map(String::from)).unwrap();
    assert_eq!(root, PathBuf::from("src/lib.rs"));
    assert_eq!(
        ["--crate-name", "--edition"].map(|it| flags.value(it)),
        [Some("demo"), Some("2021")]
    );
    let options = ["opt-level", "overflow-checks", "lto"].map(|name| flags.option("-C", name));
    assert_eq!(options, [Some("3"), Some(""), None]);
    assert_eq!(["dead_code", "unused"].map(|lint| flags.level_of(lint)), [Some("-F"), Some("-A")]);
}
