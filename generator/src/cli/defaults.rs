//! The tables of `sbst.toml` whose keys are flags. They pass through the flags' own parser, so the
//! two accept the same values.

use anyhow::Result;
use clap::{CommandFactory, Parser};

use super::flags::{LimitFlags, SearchFlags};
use crate::config::{Config, Flags};
use crate::model::Sandbox;
use crate::pipeline::Scope;
use crate::plan::Selection;
use crate::project::Project;

/// The flags that `table` gives.
pub fn parse<F: Parser>(table: &Flags, config: &Config) -> Result<F> {
    let command = F::command();
    let mut words = vec!["sbst".to_owned()];
    let names = || command.get_arguments().filter_map(clap::Arg::get_long);
    for (key, value) in table {
        let name = key.get_ref();
        let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(name)) else {
            let is_in = |command: clap::Command| {
                command.get_arguments().any(|flag| flag.get_long() == Some(name))
            };
            let place = match name.as_str() {
                "format" | "targets" | "exclude" | "factories" => "above the first table",
                _ if is_in(SearchFlags::command()) => "under `[search]`",
                _ if is_in(LimitFlags::command()) => "under `[limits]`",
                _ => return Err(config.unknown_key(key.span(), name, names())),
            };
            return Err(config.mistake(
                key.span(),
                format!("`{name}` is in the wrong table"),
                format!("it belongs {place}"),
            ));
        };
        let takes_a_value = flag.get_action().takes_values();
        words.push(match value.get_ref() {
            toml::Value::Boolean(false) if !takes_a_value => continue,
            toml::Value::Boolean(true) if !takes_a_value => format!("--{name}"),
            toml::Value::String(text) => format!("--{name}={text}"),
            toml::Value::Integer(n) => format!("--{name}={n}"),
            toml::Value::Float(x) => format!("--{name}={x}"),
            other => format!("--{name}=<{}>", other.type_str()),
        });
        if let Err(error) = F::try_parse_from(&words) {
            let said = error.to_string();
            let said = said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            let help = format!("`{name}` takes what --{name} does; see `sbst generate --help`");
            return Err(config.mistake(value.span(), said, help));
        }
    }
    Ok(F::try_parse_from(words)?)
}

/// The scope of a command that has no flags for limits. With no `targets`, it is the public API.
pub fn plain_scope(project: &Project, targets: &[String], sandbox: Sandbox) -> Result<Scope> {
    let config = project.config(None)?;
    let selection = Selection { all: targets.is_empty(), targets: targets.into() };
    Ok(LimitFlags::default().scope(&parse(&config.keys.limits, &config)?, selection, sandbox))
}
