//! Finds the types that only a function's body shows its arguments to be: those that it downcasts to,
//! and those that it parses a document into.

use super::catalogue::Catalogue;
use super::source::Sources;
use super::syntax::tokens;
use crate::model::{Format, Type};

const FORMATS: [(&str, Format); 7] = [
    ("serde_json", Format::Json),
    ("toml", Format::Toml),
    ("basic_toml", Format::Toml),
    ("serde_yaml", Format::Yaml),
    ("serde_yaml_ng", Format::Yaml),
    ("serde_yml", Format::Yaml),
    ("serde_norway", Format::Yaml),
];
const METHODS: [&str; 4] = ["downcast", "downcast_mut", "downcast_ref", "is"];
/// The standard types that are known by their names alone, with their modules.
const STANDARD: [&str; 5] = [
    "string::String",
    "num::ParseIntError",
    "num::ParseFloatError",
    "str::Utf8Error",
    "string::FromUtf8Error",
];

impl Catalogue {
    pub fn add_expected_types(&mut self, sources: &Sources) {
        let formats: Vec<_> =
            FORMATS.into_iter().filter(|(name, _)| self.libraries.contains_key(*name)).collect();
        for at in 0..self.functions.len() {
            let function = &self.functions[at];
            let is_erased = |ty: &Type| matches!(ty, Type::Dyn(bound) if matches!(bound.standard(), Some("Any" | "Error")));
            let may_downcast = function.parameters.iter().any(|one| one.ty.any(is_erased));
            let body = (may_downcast || !formats.is_empty()).then(|| sources.code_of(function));
            let Some(body) = body.flatten() else { continue };
            let words: Vec<_> =
                tokens(body).into_iter().flatten().map(|token| token.meaning).collect();
            // A parser that was imported is that of the first format.
            let named = formats.iter().filter(|(name, _)| words.iter().any(|word| word == name));
            let mut used: Vec<_> = named.map(|&(_, format)| format).collect();
            used.extend(formats.first().filter(|_| used.is_empty()).map(|&(_, format)| format));
            let types = self.parsed_in(&words, &function.output);
            let parses =
                used.iter().flat_map(|&it| types.iter().map(move |ty| (it, ty.clone()))).collect();
            let downcasts =
                if may_downcast { self.downcasts_in(&words.concat()) } else { Vec::new() };
            (self.functions[at].parses, self.functions[at].downcasts) = (parses, downcasts);
        }
    }

    fn downcasts_in(&self, code: &str) -> Vec<Type> {
        let mut types = Vec::new();
        for method in METHODS {
            let start = format!(".{method}::<");
            let named = code.split(&start).skip(1).filter_map(|rest| rest.split('>').next());
            types.extend(named.filter_map(|path| self.type_called(path)));
        }
        types.dedup();
        types
    }

    /// The crate's types with `Deserialize` that a function names or returns, if it calls a parser.
    fn parsed_in(&self, words: &[String], output: &Type) -> Vec<Type> {
        let has = |word: &str| words.iter().any(|it| it == word);
        let is_parsed = ["from_str", "from_slice", "from_reader"].into_iter().any(has);
        let types = self.types.iter().filter(|(name, own)| {
            is_parsed
                && own.implements("Deserialize")
                && (has(own.item.path.name()) || output.names().contains(name))
        });
        types.map(|(name, _)| Type::Named { name: name.clone(), arguments: Vec::new() }).collect()
    }

    fn type_called(&self, path: &str) -> Option<Type> {
        let name = path.rsplit("::").next()?;
        let is_it = |whole: &&str| whole.rsplit("::").next() == Some(name);
        let module = ["io::Error", "fmt::Error"].into_iter().find(|it| path.ends_with(it));
        let standard =
            module.or(STANDARD.into_iter().find(is_it)).map(|it| Type::from_std(it, Vec::new()));
        let own = || {
            self.types
                .keys()
                .map(String::as_str)
                .find(is_it)
                .map(|it| Type::Named { name: it.into(), arguments: Vec::new() })
        };
        match Type::primitive(name) {
            _ if path.ends_with("str") && path.starts_with('&') => {
                Some(Type::shared(Type::Str).lasting())
            }
            Type::Other(_) => standard.or_else(own),
            primitive => Some(primitive),
        }
    }
}
