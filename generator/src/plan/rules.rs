//! What the user has said of a crate's functions, in attributes and in `sbst.toml`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use wildmatch::WildMatch;

use super::select::{Candidate, Names, is_glob};
use crate::analysis::{self, Annotation, Bound, Catalogue, Sources};
use crate::config::{Config, FunctionKeys, Text};
use crate::error::Exit;
use crate::model::{Function, FunctionIndex};
use crate::util;

#[derive(Clone, Default)]
pub struct UserRules {
    functions: BTreeMap<FunctionIndex, Rules>,
    /// The functions that make every value of the types that they give.
    pub factories: Vec<Stated<FunctionIndex>>,
    pub excluded: BTreeSet<FunctionIndex>,
    pub properties: BTreeSet<FunctionIndex>,
    /// The reason for which each finding is no bug, by its id.
    pub dismissed: BTreeMap<String, String>,
    /// For each function, the names or the globs of the tests that are not to be written.
    pub declined: BTreeMap<FunctionIndex, Vec<String>>,
}

/// The rules for one function. Of two rules for one parameter, the later holds.
#[derive(Clone, Default)]
pub struct Rules {
    /// The bounds of each parameter, by the part of it that they are for.
    pub bounds: BTreeMap<String, BTreeMap<Vec<String>, Stated<Bound>>>,
    pub factories: BTreeMap<String, Stated<FunctionIndex>>,
    /// The preconditions, each an expression on one line.
    pub preconditions: Vec<Stated<String>>,
}

/// A rule, and where the user stated it.
#[derive(Clone)]
pub struct Stated<T> {
    pub rule: T,
    pub place: String,
    is_in_config: bool,
}

impl Rules {
    fn add_bound(&mut self, bound: Stated<Bound>) {
        let of_parameter = self.bounds.entry(bound.rule.parameter.clone()).or_default();
        of_parameter.insert(bound.rule.parts.clone(), bound);
    }
}

impl<T> Stated<T> {
    pub fn mistake(&self, message: impl std::fmt::Display) -> anyhow::Error {
        let message = format!("{message}\n  --> {}", self.place);
        match self.is_in_config {
            true => Exit::Usage.because(message, "correct that line"),
            false => {
                Exit::DoesNotCompile.because(message, "correct the `#[sbst::instrument]` attribute")
            }
        }
    }

    fn with<U>(&self, rule: U) -> Stated<U> {
        Stated { rule, place: self.place.clone(), is_in_config: self.is_in_config }
    }
}

/// The path of each factory, as the user wrote it.
pub fn factory_paths<'a>(sources: &'a Sources, config: &'a Config) -> Vec<&'a str> {
    let spots = sources.files.values().flat_map(|file| &file.functions);
    let annotated = spots.filter_map(|spot| spot.annotation.as_ref()).flat_map(|a| &a.factories);
    let each = config.keys.functions.values().flat_map(|keys| keys.factories.values());
    let configured = config.keys.factories.iter().chain(each).map(Text::get_ref);
    let paths = annotated.map(|factory| &factory.path).chain(configured);
    paths.map(|path| path.trim_start_matches("::")).collect()
}

/// Those of the [`factory_paths`] that mean one of a crate's own functions.
pub fn factories_in(of: &Candidate) -> BTreeSet<String> {
    let names = std::cell::LazyCell::new(|| Names::of(of));
    let is_known = |path: &&str| !names.find(without_self(path)).is_empty();
    factory_paths(of.sources, of.config).into_iter().filter(is_known).map(String::from).collect()
}

fn without_self(path: &str) -> &str {
    path.trim_start_matches("Self::").trim_start_matches("self::")
}

/// Fails for a bound, a precondition or a reason in `sbst.toml` that is no such thing.
pub fn check_rules(config: &Config) -> Result<()> {
    if let Some(reason) = config.keys.dismissed.values().find(|it| it.get_ref().trim().is_empty()) {
        let help = "say why it is no bug, for whoever reads this next";
        return Err(config.mistake(reason.span(), "a dismissed finding needs a reason", help));
    }
    for keys in config.keys.functions.values() {
        keys.bounds
            .iter()
            .try_for_each(|(subject, range)| bound(subject, range, config).map(drop))?;
        keys.requires.iter().try_for_each(|condition| precondition(condition, config).map(drop))?;
    }
    Ok(())
}

fn bound(subject: &Text, range: &Text, config: &Config) -> Result<Bound> {
    Bound::parse(subject.get_ref(), range.get_ref()).map_err(|error| {
        config.mistake(range.span(), error, "a bound looks like `month = \"1..=12\"`")
    })
}

fn precondition(condition: &Text, config: &Config) -> Result<String> {
    analysis::precondition(condition.get_ref()).map_err(|error| {
        config.mistake(condition.span(), error, "a precondition looks like \"low <= high\"")
    })
}

impl UserRules {
    pub fn new(of: &Candidate) -> Result<Self> {
        let names = Names::with_dependencies(of);
        let config = of.config;
        let mut author = Author { book: Self::default(), catalogue: of.catalogue, names, config };
        let stated = |text: &Text| Stated {
            rule: text.get_ref().clone(),
            place: config.place(text.span()),
            is_in_config: true,
        };
        let own = Names::of(of);
        let matching = |text| own.configured(text, config);
        for pattern in &config.keys.exclude {
            author.book.excluded.extend(matching(pattern)?);
        }
        let properties = config.keys.properties.iter().flat_map(|it| own.find(it.get_ref()));
        author.book.properties.extend(properties);
        let dismissed = config.keys.dismissed.iter();
        author.book.dismissed = dismissed
            .map(|(id, reason)| (id.get_ref().clone(), reason.get_ref().clone()))
            .collect();
        for path in &config.keys.factories {
            if !config.is_shared || !author.names.find(path.get_ref()).is_empty() {
                let factory = author.factory(stated(path), None)?;
                author.book.factories.push(factory);
            }
        }
        // A function's own entry overrides a glob's, and its attribute overrides both.
        let mut entries: Vec<_> = config.keys.functions.iter().collect();
        entries.sort_by_key(|(pattern, _)| (!is_glob(pattern.get_ref()), pattern.span().start));
        for (pattern, keys) in entries {
            author.configure(&matching(pattern)?, keys, stated)?;
        }
        for (at, function) in of.catalogue.functions.iter().enumerate() {
            if let Some(annotation) = of.annotation(function) {
                author.annotate(FunctionIndex(at), annotation)?;
            }
        }
        // A factory that is hidden from the documentation is there only for the tests.
        let mut book = author.book;
        let hidden = (0..of.catalogue.functions.len()).map(FunctionIndex);
        let hidden = hidden
            .filter(|&at| book.is_factory(at) && of.catalogue.functions[at.0].is_undocumented);
        book.excluded.extend(hidden.collect::<Vec<_>>());
        Ok(book)
    }

    /// Every bound, with its function.
    pub(super) fn bounds_mut(
        &mut self,
    ) -> impl Iterator<Item = (FunctionIndex, &mut Stated<Bound>)> {
        self.functions.iter_mut().flat_map(|(&at, rules)| {
            rules.bounds.values_mut().flat_map(BTreeMap::values_mut).map(move |bound| (at, bound))
        })
    }

    pub fn of(&self, function: FunctionIndex) -> Option<&Rules> {
        self.functions.get(&function)
    }

    /// Whether a function is named as a factory, for a type or for a parameter.
    pub fn is_factory(&self, function: FunctionIndex) -> bool {
        let of_parameters = self.functions.values().flat_map(|rules| rules.factories.values());
        self.factories.iter().chain(of_parameters).any(|factory| factory.rule == function)
    }

    pub fn preconditions(&self) -> impl Iterator<Item = (FunctionIndex, &Stated<String>)> {
        let each = self.functions.iter();
        each.flat_map(|(&at, rules)| rules.preconditions.iter().map(move |one| (at, one)))
    }
}

struct Author<'a> {
    book: UserRules,
    catalogue: &'a Catalogue,
    names: Names,
    config: &'a Config,
}

impl Author<'_> {
    fn rules(&mut self, function: FunctionIndex) -> &mut Rules {
        self.book.functions.entry(function).or_default()
    }

    fn configure(
        &mut self,
        functions: &[FunctionIndex],
        keys: &FunctionKeys,
        stated: impl Fn(&Text) -> Stated<String>,
    ) -> Result<()> {
        let catalogue = self.catalogue;
        let config = self.config;
        let having = |parameter: &Text| {
            let names = |at: &FunctionIndex| catalogue.functions[at.0].parameter_names();
            let has = |at: &&FunctionIndex| names(at).any(|name| name == parameter.get_ref());
            let found: Vec<_> = functions.iter().filter(has).copied().collect();
            if !found.is_empty() || functions.is_empty() {
                return Ok(found);
            }
            let known = util::nearest_first(parameter.get_ref(), functions.iter().flat_map(names));
            let help = format!(
                "the nearest names are: {}",
                if known.is_empty() { "none".into() } else { known.join(", ") }
            );
            Err(config.mistake(
                parameter.span(),
                format!("no parameter is called `{parameter}`"),
                help,
            ))
        };
        for (subject, range) in &keys.bounds {
            let bound = bound(subject, range, config)?;
            for at in having(&Text::new(subject.span(), bound.parameter.clone()))? {
                self.rules(at).add_bound(stated(range).with(bound.clone()));
            }
        }
        for (parameter, path) in &keys.factories {
            for at in having(parameter)? {
                let factory = self.factory(stated(path), Some(&catalogue.functions[at.0]))?;
                self.rules(at).factories.insert(parameter.get_ref().clone(), factory);
            }
        }
        for &at in functions.iter().filter(|_| !keys.declined.is_empty()) {
            // A name may be copied from `cargo test`, with its module.
            let names = keys.declined.iter().filter_map(|it| it.get_ref().rsplit("::").next());
            self.book.declined.entry(at).or_default().extend(names.map(String::from));
        }
        for condition in &keys.requires {
            let code = precondition(condition, config)?;
            for &at in functions {
                self.rules(at).preconditions.push(stated(condition).with(code.clone()));
            }
        }
        Ok(())
    }

    fn annotate(&mut self, at: FunctionIndex, annotation: &Annotation) -> Result<()> {
        let function = &self.catalogue.functions[at.0];
        let place =
            format!("{}:{}", util::shown_path(&function.place.file).display(), function.place.line);
        let here = Stated { rule: (), place, is_in_config: false };
        // On an enclosing item, a rule is only for the functions that have its parameter.
        let applies = |parameter: &str, inherited: bool| match function
            .parameter_names()
            .any(|name| name == parameter)
        {
            false if !inherited => {
                Err(here.mistake(format!("no parameter is called `{parameter}`")))
            }
            has_it => Ok(has_it),
        };
        for bound in &annotation.bounds {
            if applies(&bound.parameter, bound.inherited)? {
                self.rules(at).add_bound(here.with(bound.clone()));
            }
        }
        for factory in &annotation.factories {
            if applies(&factory.parameter, factory.inherited)? {
                let found = self.factory(here.with(factory.path.clone()), Some(function))?;
                self.rules(at).factories.insert(factory.parameter.clone(), found);
            }
        }
        self.book.properties.extend(annotation.is_property.then_some(at));
        self.rules(at)
            .preconditions
            .extend(annotation.preconditions.iter().map(|c| here.with(c.clone())));
        Ok(())
    }

    /// A factory for a parameter is first looked for beside its `user`.
    fn factory(
        &self,
        path: Stated<String>,
        user: Option<&Function>,
    ) -> Result<Stated<FunctionIndex>> {
        let name = user.map(|user| self.catalogue.name_of(user)).unwrap_or_default();
        let bare = without_self(&path.rule);
        let scopes = name.rmatch_indices("::").map(|(end, _)| format!("{}::{bare}", &name[..end]));
        let near = scopes
            .map(|whole| self.names.exactly(&WildMatch::new(&whole)))
            .find(|found| !found.is_empty());
        let found = near.map_or_else(|| self.names.matching(bare.trim_start_matches("::")), Ok);
        match found.as_deref() {
            Ok(&[only]) if !self.catalogue.function(only.0).is_unsafe => Ok(path.with(only)),
            Ok(_) => {
                Err(path
                    .mistake(format!("the factory `{}` has to be one safe function", path.rule)))
            }
            Err(error) => Err(path.mistake(format!(
                "{}; {}. A factory is in the crate, which includes its `cfg(test)` code, or in a dependency that does not depend on the crate",
                error.message, error.help
            ))),
        }
    }
}
