//! How one test file names things, and the imports that this takes.

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::{IntRange, Integer};

use super::literal;
use crate::analysis::{Namespace, tokens};
use crate::model::{Helper, IntType, ItemPath, RustVersion, Stable};

/// Names that a test uses unqualified, so no import may hide them.
const PRELUDE: [&str; 11] =
    ["Option", "Some", "None", "Result", "Ok", "Err", "String", "Vec", "Box", "std", "core"];

const PRELUDE_TRAITS: [&str; 12] = [
    "clone::Clone",
    "cmp::Ord",
    "cmp::PartialEq",
    "cmp::PartialOrd",
    "convert::AsMut",
    "convert::AsRef",
    "convert::From",
    "convert::Into",
    "default::Default",
    "iter::Extend",
    "iter::IntoIterator",
    "iter::Iterator",
];
const PRELUDE_OF_2021: [&str; 3] = ["convert::TryFrom", "convert::TryInto", "iter::FromIterator"];

/// How names resolve in the place where a test file goes.
#[derive(Clone, Default)]
pub struct Dialect {
    /// How the crate under test is named: `crate` from inside it.
    pub root: String,
    /// Whether a path to another crate has to start with `::`, as in edition 2015.
    pub paths_start_at_root: bool,
    pub is_no_std: bool,
    pub has_prelude_of_2021: bool,
    /// The crate's own macros that are in scope.
    pub macros: BTreeSet<String>,
    pub rust: RustVersion,
    /// The name of the module or the type that the file tests, in snake case.
    pub subject: Option<String>,
    /// Whether a format string may name a variable.
    pub captures_in_formats: bool,
    /// Whether it is `unsafe` to change an environment variable, as it is since edition 2024.
    pub has_unsafe_variables: bool,
    /// The traits that only a test may import, because they could break the file's other tests.
    pub ambiguous_traits: BTreeSet<String>,
    /// The names that the file already imports or declares.
    pub namespace: Namespace,
    /// The file's code, in the form that [`essence`] gives.
    pub code: String,
    /// The set-ups that so many of the new tests have that each becomes a helper.
    pub repeated_set_ups: BTreeSet<String>,
}

/// Stands for a helper's name in its declaration.
pub const DECLARED: &str = "\0";

/// Code without its layout, or the punctuation that rustfmt may add or remove.
pub fn essence(code: &str) -> String {
    let words = tokens(code).unwrap_or_default().into_iter().map(|token| token.meaning);
    words
        .filter(|word| ![",", ";", "{", "}"].contains(&word.as_str()))
        .map(|word| word + " ")
        .collect()
}

impl Dialect {
    /// Notes what some tests have added to the file.
    pub fn add(&mut self, needs: &Needs) {
        self.namespace.imports.extend(needs.imports.clone());
        for (name, items) in &needs.helpers {
            if self.namespace.items.insert(name.clone()) {
                self.code += &essence(items);
            }
        }
    }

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
    /// Those of the short names that are imported for their methods, and need not be in the code.
    pub traits: BTreeSet<String>,
    /// The crates that the file has to declare: `std` in a `no_std` crate, and any dependency in
    /// edition 2015.
    pub crates: BTreeSet<String>,
    /// The items of each helper that the file declares, by its name.
    pub helpers: BTreeMap<String, String>,
    /// Whether one of those makes up answers.
    pub has_doubles: bool,
    /// Whether a `usize` or an `isize` is too large for 32 bits.
    pub has_wide_size: bool,
    /// Each set-up that could be a helper, once for each time that it is written out.
    pub set_ups: Vec<String>,
}

impl Needs {
    /// Forgets the imports of the types that were left to be inferred.
    pub fn keep_to(&mut self, code: &str) {
        let all = self.helpers.values().map(String::as_str).chain([code]);
        let words = all.flat_map(|it| tokens(it).unwrap_or_default()).map(|it| it.meaning);
        let words = BTreeSet::from_iter(words);
        self.imports.retain(|short, _| self.traits.contains(short) || words.contains(short));
    }

    pub fn extend(&mut self, other: &Self) {
        self.imports.extend(other.imports.clone());
        self.traits.extend(other.traits.clone());
        self.crates.extend(other.crates.clone());
        for (helper, items) in &other.helpers {
            self.helpers.entry(helper.clone()).or_insert_with(|| items.clone());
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

    /// Counts a use of a set-up, and tells whether it is one that becomes a helper.
    pub fn is_repeated(&mut self, set_up: &str) -> bool {
        self.needs.set_ups.push(set_up.into());
        self.dialect.repeated_set_ups.contains(set_up)
    }

    pub fn subject(&self) -> Option<&str> {
        self.dialect.subject.as_deref()
    }

    pub fn captures_in_formats(&self) -> bool {
        self.dialect.captures_in_formats
    }

    pub fn has_unsafe_variables(&self) -> bool {
        self.dialect.has_unsafe_variables
    }

    pub fn integer(&mut self, n: Integer, ty: IntType) -> String {
        let digits = literal::integer(n, ty);
        let fits = digits.contains("::") || IntRange::of(ty.is_signed(), 32).ordinal(n).is_some();
        self.needs.has_wide_size |= ty.name.ends_with("size") && !fits;
        digits
    }

    /// The statement that binds the variables of a pattern, and panics if the value is no such `variant`.
    pub fn let_else(
        &mut self,
        pattern: &str,
        bindings: &[String],
        value: &str,
        variant: &str,
    ) -> String {
        let panic = format!("{}(\"expected `{variant}`\")", self.macro_call("panic"));
        let bound = if let [only] = bindings { only.clone() } else { literal::tuple(bindings) };
        match self.dialect.rust.has(Stable::LetElse) {
            true => format!("let {pattern} = {value} else {{ {panic} }};"),
            false => {
                format!("let {bound} = match {value} {{ {pattern} => {bound}, _ => {panic} }};")
            }
        }
    }

    /// Names for a test that has to import and declare all that it needs for itself.
    pub fn for_one_test(&self) -> Self {
        Self::new(self.dialect)
    }

    /// The imports and the helpers of such a test that the file lacks. A crate is still declared at the top.
    pub fn items_of(&mut self, mut own: Needs) -> (Vec<String>, String) {
        let Namespace { imports, items } = &self.dialect.namespace;
        self.needs.crates.append(&mut own.crates);
        // New tests are first compiled in a file of their own, which has only what they say they need.
        let is_in_the_file =
            |short: &String| imports.contains_key(short) || self.is_imported(short);
        let (shared, local) = own.imports.into_iter().partition(|(short, _)| is_in_the_file(short));
        let (helpers, local_helpers) =
            own.helpers.into_iter().partition(|(name, _)| items.contains(name));
        self.needs.extend(&Needs {
            imports: shared,
            helpers,
            traits: own.traits,
            ..Needs::default()
        });
        (own.imports, own.helpers) = (local, local_helpers);
        (own.imports.into_values().collect(), own.helpers.into_values().collect())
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
        let is_a_trait = PRELUDE_TRAITS.iter().any(|it| it.ends_with(&format!("::{short}")));
        if !PRELUDE.contains(&path.name()) && !is_a_trait && self.import(&short, &long) {
            short
        } else {
            self.in_full(path)
        }
    }

    /// An item of the crate under test, by its whole path.
    pub fn in_full(&mut self, path: &ItemPath) -> String {
        let long = self.spelled(path);
        if self.dialect.root == "crate" || path.is_foreign() { long } else { self.external(&long) }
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
        let is_a_trait_of_the_prelude = PRELUDE_TRAITS.contains(&path) && !self.is_taken(short);
        if is_a_trait_of_the_prelude || (PRELUDE.contains(&short) && !self.dialect.is_no_std) {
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
            && !self.needs.helpers.contains_key(short)
            && !self.dialect.ambiguous_traits.contains(short)
            && imports.get(short).is_none_or(|known| known == long)
            && self.needs.imports.entry(short.into()).or_insert_with(|| long.into()) == long
    }

    pub fn import_own_trait(&mut self, path: &ItemPath) {
        let long = self.spelled(path);
        self.import_trait(&long);
    }

    pub fn import_std_trait(&mut self, path: &str) {
        if (path == "string::ToString" && !self.dialect.is_no_std)
            || (self.dialect.has_prelude_of_2021 && PRELUDE_OF_2021.contains(&path))
        {
            return;
        }
        let long = self.std(path);
        self.import_trait(&long);
    }

    fn import_trait(&mut self, long: &str) {
        let short = long.rsplit("::").next().unwrap_or(long);
        self.needs.traits.extend([short, long].map(String::from));
        if self.dialect.ambiguous_traits.contains(short) {
            self.local_imports.insert(format!("{long} as _"));
        } else if !self.import(short, long) {
            self.import(long, &format!("{long} as _"));
        }
    }

    /// A path within `std`.
    pub fn std(&mut self, path: &str) -> String {
        let is_a_hasher = ["hash::DefaultHasher", "hash::RandomState"].contains(&path);
        let path = match is_a_hasher && !self.dialect.rust.has(Stable::HashersInHash) {
            true => format!("std::{}", path.replace("hash::", "collections::hash_map::")),
            false => format!("std::{path}"),
        };
        if self.dialect.is_no_std { self.in_declared_crate(&path) } else { self.external(&path) }
    }

    /// A standard macro, with its `!`.
    pub fn macro_call(&mut self, name: &str) -> String {
        let is_in_core = !["vec", "format", "thread_local"].contains(&name);
        match (self.dialect.macros.contains(name), self.dialect.is_no_std && !is_in_core) {
            (false, false) => format!("{name}!"),
            _ => self.std(name) + "!",
        }
    }

    fn external(&self, path: &str) -> String {
        format!("{}{path}", if self.dialect.paths_start_at_root { "::" } else { "" })
    }

    /// Adds a helper's items to the file, and returns its name. The file may have an earlier helper
    /// of that name, for a trait that has changed since or for other types.
    pub fn declare(&mut self, helper: &Helper, items: &str) -> String {
        let code =
            |name: &str| format!("\n/// {}\n{}\n", helper.purpose, items.replace(DECLARED, name));
        let is_usable = |name: &String| match self.needs.helpers.get(name) {
            Some(known) => *known == code(name),
            None => !self.is_taken(name) || self.dialect.code.contains(&essence(&code(name))),
        };
        let is_type = helper.name.starts_with(char::is_uppercase);
        let mut names =
            numbered(&helper.name).map(|it| if is_type { it.replace('_', "") } else { it });
        let name = names.find(is_usable).unwrap_or_default();
        self.needs.helpers.insert(name.clone(), code(&name));
        self.needs.has_doubles |= helper.makes_up_answers;
        name
    }

    /// Takes the first name from `base` that is not `taken`. It may hide an import that only the
    /// tests of other functions need.
    pub fn variable(&self, base: &str, taken: &mut Vec<String>) -> String {
        let is_free = |name: &String| {
            !taken.contains(name)
                && !self.needs.imports.contains_key(name)
                && !self.needs.helpers.contains_key(name)
                && !self.dialect.namespace.items.contains(name)
        };
        let base = if self.is_imported(base) { "value" } else { base };
        let plain = ["", "other_", "third_"].map(|before| format!("{before}{base}"));
        let plain = plain.into_iter().take(if base == "other" { 1 } else { usize::MAX });
        let name = plain.chain(numbered(base).skip(1)).find(is_free).unwrap_or_default();
        taken.push(name.clone());
        ItemPath::identifier(&name)
    }

    pub fn is_imported(&self, name: &str) -> bool {
        self.needs.imports.contains_key(name)
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.needs.imports.contains_key(name)
            || self.needs.helpers.contains_key(name)
            || self.dialect.namespace.imports.contains_key(name)
            || self.dialect.namespace.items.contains(name)
    }
}
