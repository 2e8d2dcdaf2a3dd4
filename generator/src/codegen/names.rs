//! How one test file names things, and the imports that this takes.

use std::collections::{BTreeMap, BTreeSet};

use super::helpers;
use crate::analysis::Namespace;
use crate::model::{Helper, ItemPath};

/// Names that a test uses unqualified, so no import may hide them.
const PRELUDE: [&str; 11] =
    ["Option", "Some", "None", "Result", "Ok", "Err", "String", "Vec", "Box", "std", "core"];

/// How names resolve in the place where a test file goes.
#[derive(Clone, Default)]
pub struct Dialect {
    /// How the crate under test is named: `crate` from inside it.
    pub root: String,
    /// Whether a path to another crate has to start with `::`, as in edition 2015.
    pub paths_start_at_root: bool,
    pub is_no_std: bool,
    /// The crate's own macros that are in scope.
    pub macros: BTreeSet<String>,
    /// Whether a format string may name a variable.
    pub captures_in_formats: bool,
    /// The traits that only a test may import, because they could break the file's other tests.
    pub ambiguous_traits: BTreeSet<String>,
    /// The names that the file already imports or declares.
    pub namespace: Namespace,
}

impl Dialect {
    pub fn of_reports() -> Self {
        Self { root: "crate".into(), ..Self::default() }
    }
}

/// `name`, `name_2`, `name_3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1..).map(move |n| if n == 1 { name.to_owned() } else { format!("{name}_{n}") })
}

/// The `use` lines for these paths. Names from one module share a line.
pub fn use_lines<'p>(paths: impl IntoIterator<Item = &'p str>) -> String {
    let mut modules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (module, name) in paths.into_iter().filter_map(|path| path.rsplit_once("::")) {
        modules.entry(module).or_default().push(name);
    }
    let lines = modules.iter().map(|(module, names)| match &names[..] {
        [only] => format!("use {module}::{only};\n"),
        _ => format!("use {module}::{{{}}};\n", names.join(", ")),
    });
    lines.collect()
}

/// What some tests need at the top of their file.
#[derive(Clone, Default)]
pub struct Needs {
    /// For each short name, the path that it is imported from.
    pub imports: BTreeMap<String, String>,
    /// The crates that the file has to declare: `std` in a `no_std` crate, and any dependency in
    /// edition 2015.
    pub crates: BTreeSet<String>,
    /// The items of each type that the file declares.
    pub helpers: BTreeMap<Helper, String>,
}

impl Needs {
    pub fn extend(&mut self, other: &Self) {
        self.imports.extend(other.imports.clone());
        self.crates.extend(other.crates.clone());
        for (helper, items) in &other.helpers {
            self.helpers.entry(*helper).or_insert_with(|| items.clone());
        }
    }
}

#[derive(Clone)]
pub struct Names<'a> {
    dialect: &'a Dialect,
    needs: Needs,
    /// The paths that the test being written has to import for itself.
    local_imports: BTreeSet<String>,
}

impl<'a> Names<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, needs: Needs::default(), local_imports: BTreeSet::new() }
    }

    pub fn into_needs(self) -> Needs {
        self.needs
    }

    /// The paths to import inside a test, for the code that was written since the last call.
    pub fn take_local_imports(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.local_imports)
    }

    pub fn captures_in_formats(&self) -> bool {
        self.dialect.captures_in_formats
    }

    /// An attempt that fails leaves no import behind.
    pub fn attempt(&mut self, spell: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let mut names = self.clone();
        spell(&mut names).inspect(|_| *self = names)
    }

    /// Moves a lone variable into its format string, as in `format!("{x:?}")`.
    pub fn inline_format(&self, code: String) -> String {
        let inlined = || {
            let (head, rest) = code.rsplit_once("}\", ")?;
            let (start, spec) = head.rsplit_once("\"{")?;
            let (variable, tail) = rest.split_once(')')?;
            let is_format = start.ends_with("format!(") || start.contains("write!(&mut [0u8;");
            let is_variable = variable.starts_with(char::is_lowercase)
                && variable.chars().all(|c| c.is_alphanumeric() || c == '_');
            (is_format && is_variable && !spec.contains('"'))
                .then(|| format!("{start}\"{{{variable}{spec}}}\"){tail}"))
        };
        inlined().filter(|_| self.dialect.captures_in_formats).unwrap_or(code)
    }

    /// An item of the crate under test. It is imported, unless its name is taken.
    pub fn item(&mut self, path: &ItemPath) -> String {
        let short = ItemPath::identifier(path.name());
        let long = self.spelled(path);
        let is_reserved = PRELUDE.contains(&path.name())
            || Helper::ALL.iter().any(|helper| helper.name() == short);
        if !is_reserved && self.import(&short, &long) {
            short
        } else if self.dialect.root == "crate" || path.is_foreign() {
            long
        } else {
            self.external(&long)
        }
    }

    fn spelled(&mut self, path: &ItemPath) -> String {
        let long = path.spelled(&self.dialect.root);
        match long.strip_prefix("::") {
            Some(foreign) if self.dialect.paths_start_at_root => self.in_declared_crate(foreign),
            // Inside the crate, one of its own modules may have the name of a dependency.
            Some(foreign) if self.dialect.root != "crate" => foreign.into(),
            _ => long,
        }
    }

    /// A path that starts with the name of a crate, which the file then declares.
    fn in_declared_crate(&mut self, path: &str) -> String {
        self.needs.crates.extend(path.split("::").next().map(String::from));
        format!("self::{path}")
    }

    /// A type of the standard prelude that `core` lacks, by its path within `std`.
    pub fn prelude(&mut self, path: &'static str) -> &'static str {
        let short = path.rsplit("::").next().unwrap_or(path);
        if self.dialect.is_no_std {
            let long = self.std(path);
            self.needs.imports.insert(short.into(), long);
        }
        short
    }

    /// A type or a function within `std`. A type is imported, unless its name is taken.
    pub fn std_item(&mut self, path: &str) -> String {
        let short = path.rsplit("::").next().unwrap_or(path);
        if PRELUDE.contains(&short) && !self.dialect.is_no_std {
            return short.into();
        }
        let long = self.std(path);
        // `fmt::Error` and `io::Error` read better with their modules.
        let is_clear =
            short.starts_with(char::is_uppercase) && !["Error", "Write"].contains(&short);
        if is_clear && self.import(short, &long) { short.into() } else { long }
    }

    /// Returns whether `short` now stands for `long`.
    fn import(&mut self, short: &str, long: &str) -> bool {
        let Namespace { imports, items } = &self.dialect.namespace;
        !items.contains(short)
            && !self.dialect.ambiguous_traits.contains(short)
            && imports.get(short).is_none_or(|known| known == long)
            && self.needs.imports.entry(short.into()).or_insert_with(|| long.into()) == long
    }

    pub fn import_own_trait(&mut self, path: &ItemPath) {
        let long = self.spelled(path);
        self.import_trait(&long);
    }

    pub fn import_std_trait(&mut self, path: &str) {
        if path == "string::ToString" && !self.dialect.is_no_std {
            return;
        }
        let long = self.std(path);
        self.import_trait(&long);
    }

    fn import_trait(&mut self, long: &str) {
        let short = long.rsplit("::").next().unwrap_or(long);
        if self.dialect.ambiguous_traits.contains(short) {
            self.local_imports.insert(format!("{long} as _"));
        } else if !self.import(short, long) {
            self.import(long, &format!("{long} as _"));
        }
    }

    /// A path within `std`.
    pub fn std(&mut self, path: &str) -> String {
        let path = format!("std::{path}");
        if self.dialect.is_no_std { self.in_declared_crate(&path) } else { self.external(&path) }
    }

    /// A standard macro, with its `!`.
    pub fn macro_call(&mut self, name: &str) -> String {
        let is_in_core = !["vec", "format"].contains(&name);
        match (self.dialect.macros.contains(name), self.dialect.is_no_std && !is_in_core) {
            (false, false) => format!("{name}!"),
            _ => self.std(name) + "!",
        }
    }

    fn external(&self, path: &str) -> String {
        format!("{}{path}", if self.dialect.paths_start_at_root { "::" } else { "" })
    }

    /// Adds a helper's items to the file, and returns its name.
    pub fn declare(&mut self, helper: Helper, items: &str) -> &'static str {
        self.needs.helpers.insert(helper, format!("\n/// {}\n{items}\n", helpers::purpose(helper)));
        helper.name()
    }

    /// Takes the first name from `base` that is not `taken`. It may hide an import that only the
    /// tests of other functions need.
    pub fn variable(&self, base: &str, taken: &mut Vec<String>) -> String {
        let is_free = |name: &String| {
            !taken.contains(name)
                && !self.needs.imports.contains_key(name)
                && !self.dialect.namespace.items.contains(name)
        };
        let name = numbered(base).find(is_free).unwrap_or_default();
        taken.push(name.clone());
        ItemPath::identifier(&name)
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.needs.imports.contains_key(name)
            || self.dialect.namespace.imports.contains_key(name)
            || self.dialect.namespace.items.contains(name)
    }
}
