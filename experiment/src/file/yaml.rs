//! YAML as a tree in which each value knows its line and its key.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::str::FromStr;

use saphyr_parser::{Event, Parser, ScalarStyle, Span};

use super::mistake::Mistake;

const DEEPEST: usize = 16;
/// A limit above this is of no use to a reader.
const LARGEST_SHOWN: f64 = 1e18;

#[derive(Clone)]
pub struct Node {
    pub line: usize,
    /// The keys that lead to the value, as in `budget.maxSeconds`.
    pub key: String,
    /// The value is shared, so that an alias costs nothing however much it stands for.
    value: Rc<Value>,
}

enum Value {
    Null,
    /// The text, and whether it was quoted.
    Scalar(String, bool),
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
}

/// A mapping whose keys are known to be valid.
pub struct Table {
    node: Node,
    entries: Vec<(String, Node)>,
}

struct Reader<'a> {
    events: std::vec::IntoIter<(Event<'a>, Span)>,
    anchors: HashMap<usize, Node>,
}

pub fn parse(text: &str) -> Result<Node, Mistake> {
    let mut events = Vec::new();
    for event in Parser::new_from_str(text) {
        let event = event.map_err(|error| {
            let help = "indent with spaces, and put text in quotes if it starts with `*` or has `: ` in it";
            Mistake::new(error.marker().line(), format!("this is not valid YAML: {}", error.info()), help)
        })?;
        match event.0 {
            Event::Nothing
            | Event::StreamStart
            | Event::StreamEnd
            | Event::DocumentStart(_)
            | Event::DocumentEnd => {}
            _ => events.push(event),
        }
    }
    let mut reader = Reader { events: events.into_iter(), anchors: HashMap::new() };
    let root =
        reader.node(0)?.unwrap_or(Node { line: 1, key: String::new(), value: Value::Null.into() });
    match reader.node(0)? {
        Some(more) if !more.is_null() => {
            Err(more
                .mistake("a second document starts here", "give each experiment a file of its own"))
        }
        _ => Ok(root),
    }
}

impl Reader<'_> {
    /// Reads the next value. Returns `None` at the end of a list, a mapping or the text.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Mistake> {
        let Some((event, span)) = self.events.next() else { return Ok(None) };
        let line = span.start.line();
        let key = String::new();
        if depth > DEEPEST {
            return Err(Mistake::new(
                line,
                format!("this is nested more than {DEEPEST} deep"),
                "check the brackets and the indentation",
            ));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, _)
                if matches!(&*text, "" | "~" | "null") =>
            {
                (Value::Null, anchor)
            }
            Event::Scalar(text, style, anchor, _) => {
                (Value::Scalar(text.into(), style != ScalarStyle::Plain), anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.nodes(depth)?), anchor),
            Event::MappingStart(anchor, _) => {
                let pairs = self
                    .nodes(depth)?
                    .chunks_exact(2)
                    .map(|pair| (pair[0].clone(), pair[1].clone()))
                    .collect();
                (Value::Table(pairs), anchor)
            }
            Event::Alias(anchor) => {
                let known =
                    self.anchors.get(&anchor).map(|node| Some(Node { line, ..node.clone() }));
                return known.ok_or_else(|| {
                    Mistake::new(
                        line,
                        "an alias stands inside its own anchor",
                        "write the value out",
                    )
                });
            }
            _ => return Ok(None),
        };
        let node = Node { line, key, value: value.into() };
        self.anchors.insert(anchor, node.clone());
        Ok(Some(node))
    }

    fn nodes(&mut self, depth: usize) -> Result<Vec<Node>, Mistake> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }
}

impl Node {
    pub fn mistake(&self, message: impl Display, help: impl Into<String>) -> Mistake {
        let key = if self.key.is_empty() { String::new() } else { format!("`{}`: ", self.key) };
        Mistake::new(self.line, format!("{key}{message}"), help)
    }

    fn expected(&self, what: &str) -> Mistake {
        let found = match &*self.value {
            Value::Null => "nothing".into(),
            Value::Scalar(text, _) => format!("`{text}`"),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "keys".into(),
        };
        self.mistake(format!("expected {what}, but found {found}"), "correct that line")
    }

    fn is_null(&self) -> bool {
        matches!(*self.value, Value::Null)
    }

    pub fn text(&self) -> Result<&str, Mistake> {
        if let Value::Scalar(text, _) = &*self.value {
            Ok(text)
        } else {
            Err(self.expected("text"))
        }
    }

    /// Reads a whole number. Digits may be grouped with `_`, and an exponent is allowed, as in
    /// `1e6`.
    pub fn whole(&self, range: RangeInclusive<u64>) -> Result<u64, Mistake> {
        let exact = |x: &f64| x.fract() == 0.0 && (0.0..=9e15).contains(x);
        let number = self.parsed().or_else(|| self.parsed().filter(exact).map(|x: f64| x as u64));
        let limits = if *range.end() == u64::MAX {
            format!("of {} or more", range.start())
        } else {
            format!("from {} to {}", range.start(), range.end())
        };
        number
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.expected(&format!("a whole number {limits}")))
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, Mistake> {
        let number = self.parsed().filter(|number| range.contains(number));
        number.ok_or_else(|| match *range.end() > LARGEST_SHOWN {
            true => self.expected("a number"),
            false => self.expected(&format!("a number from {} to {}", range.start(), range.end())),
        })
    }

    fn parsed<T: FromStr>(&self) -> Option<T> {
        self.text().ok()?.trim().replace('_', "").parse().ok()
    }

    pub fn flag(&self) -> Result<bool, Mistake> {
        let words = [
            ("true", true),
            ("false", false),
            ("yes", true),
            ("no", false),
            ("on", true),
            ("off", false),
        ];
        self.choice(&words).map_err(|_| self.expected("`true` or `false`"))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Mistake> {
        let found = choices
            .iter()
            .find(|(word, _)| self.text().is_ok_and(|text| text.eq_ignore_ascii_case(word)));
        let words =
            || choices.iter().map(|(word, _)| format!("`{word}`")).collect::<Vec<_>>().join(" or ");
        found.map(|(_, value)| *value).ok_or_else(|| self.expected(&words()))
    }

    /// Reads a list. A value on its own counts as a list of one.
    pub fn list(&self) -> Result<Vec<Node>, Mistake> {
        match &*self.value {
            Value::List(items) if items.is_empty() => {
                Err(self.mistake("the list is empty", "give it at least one item"))
            }
            Value::List(items) => Ok(items
                .iter()
                .map(|item| Node { key: self.key.clone(), ..item.clone() })
                .collect()),
            _ => Ok(vec![self.clone()]),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>, Mistake> {
        self.list()?.iter().map(|item| item.text().map(String::from)).collect()
    }

    /// Reads a mapping, and leaves out the keys that have no value. `check` may refuse a key.
    pub fn entries(&self, check: impl Fn(&str) -> Result<(), String>) -> Result<Table, Mistake> {
        let Value::Table(pairs) = &*self.value else {
            return Err(self.expected("keys, as in `key: value`"));
        };
        let mut entries: Vec<(String, Node)> = Vec::new();
        for (key, value) in pairs {
            let name = key.text()?;
            let path =
                if self.key.is_empty() { name.into() } else { format!("{}.{name}", self.key) };
            check(name)
                .map_err(|help| Mistake::new(key.line, format!("unknown key `{path}`"), help))?;
            if let Some((_, first)) = entries.iter().find(|(known, _)| known == name) {
                return Err(Mistake::new(
                    key.line,
                    format!("`{path}` is given twice"),
                    format!("remove this one, or that on line {}", first.line),
                ));
            }
            entries.push((
                name.into(),
                Node { line: key.line, key: path, value: value.value.clone() },
            ));
        }
        entries.retain(|(_, value)| !value.is_null());
        Ok(Table { node: self.clone(), entries })
    }

    pub fn table(&self, keys: &[&str]) -> Result<Table, Mistake> {
        self.entries(|key| if keys.contains(&key) { Ok(()) } else { Err(suggestion(key, keys)) })
    }

    /// Reads a mapping with these keys. Text alone stands for the first key with that value.
    pub fn table_or_first(&self, keys: &[&str]) -> Result<Table, Mistake> {
        match self.text() {
            Ok(_) => {
                Ok(Table { node: self.clone(), entries: vec![(keys[0].into(), self.clone())] })
            }
            Err(_) => self.table(keys),
        }
    }

    /// Reads a number, a truth value or text, as JSON.
    pub fn json(&self) -> Result<serde_json::Value, Mistake> {
        let Value::Scalar(text, is_quoted) = &*self.value else {
            return Err(self.expected("a number or text"));
        };
        let plain = self.parsed().filter(|value: &serde_json::Value| {
            !is_quoted && (value.is_number() || value.is_boolean())
        });
        Ok(plain.unwrap_or_else(|| text.as_str().into()))
    }
}

impl Table {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.iter().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.entries.iter().map(|(name, node)| (name.as_str(), node))
    }

    pub fn required(&self, key: &str) -> Result<&Node, Mistake> {
        self.get(key).ok_or_else(|| {
            self.node.mistake(
                format!("the key `{key}` is missing"),
                format!("add `{key}:` with a value"),
            )
        })
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Node) -> Result<T, Mistake>,
    ) -> Result<Option<T>, Mistake> {
        self.get(key).map(read).transpose()
    }
}

pub fn suggestion(given: &str, valid: &[&str]) -> String {
    let likeness = |word: &str| strsim::jaro_winkler(&given.to_lowercase(), &word.to_lowercase());
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
    format!("the nearest is `{nearest}`. Here it may be: {}", valid.join(", "))
}
