//! The functions and types of a crate, and the paths by which a test can name them.
//!
//! They come from rustdoc's JSON, in which the compiler has already resolved aliases, re-exports,
//! macros and `cfg`.

mod aliases;
mod alignment;
mod dependencies;
mod examples;
mod format;
mod generics;
mod index;
mod items;
mod libraries;
mod lifetimes;
mod paths;
mod reexports;
mod rustdoc;
mod serde_options;
mod shared_api;
mod subject;
mod test_code;
mod traits;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

pub use aliases::Alias;
pub use alignment::{Mismatch, Unmatched, align};
pub use examples::Example;
pub use libraries::Library;
pub use rustdoc::{Evaluated, Question, Rustdoc, evaluate};
pub use serde_options::SerdeOptions;
pub use subject::{Subject, TraitMethods};
pub use traits::{Method, TraitDeclaration};

use super::{FileUse, MacroRule, Users, VariableUse};
use crate::model::{
    Function, Generic, InternalError, Item, ItemPath, Owner, Place, RustVersion, Style, TraitBound,
    Type, Visibility,
};
use crate::project::{Toolchain, Unit};

pub struct Catalogue {
    /// The crate's functions, in the order of the source.
    pub functions: Vec<Function>,
    /// The functions that `derive` has written. They get no tests, but two versions may differ in them.
    derived: Vec<Function>,
    /// Whether it has been aligned with that of another version of the crate.
    pub is_compared: bool,
    /// The functions of the dependencies whose types this crate takes, and the factories in its test
    /// code. None is a target.
    foreign_functions: Vec<Function>,
    /// The structs and enums of the crate and of those dependencies, by the name that a [`Type::Named`] has.
    pub types: BTreeMap<String, TypeDefinition>,
    /// The crate's aliases, and those of dependencies that it uses, by the same names.
    pub aliases: BTreeMap<String, Alias>,
    pub modules: BTreeMap<ItemPath, Module>,
    /// The traits of the same crates, by the name that a [`TraitBound`] has.
    pub traits: BTreeMap<String, Item>,
    /// Those of the traits that a double can implement.
    pub declarations: BTreeMap<String, TraitDeclaration>,
    /// The path at which the crate exports each trait of another crate, by the same names.
    exported_traits: BTreeMap<String, ItemPath>,
    /// The implementations of traits that the crate writes or derives.
    pub impls: Vec<Impl>,
    pub constants: Vec<Constant>,
    pub examples: Vec<Example>,
    pub rust_version: RustVersion,
    /// The direct dependencies, by their own names.
    pub libraries: BTreeMap<String, Library>,
    /// How the crate uses files, if it may and its tests can have some.
    pub files: Option<FileUse>,
    pub variables: VariableUse,
    /// The functions that have to be inside a tokio runtime.
    pub on_a_runtime: Users,
    /// The rules of exported macros that only call a function.
    pub macro_rules: Vec<MacroRule>,
    /// The dev-dependencies that have been read, by their own names.
    pub for_tests: BTreeSet<String>,
    /// An error for each item that could not be read.
    pub internal_errors: Vec<InternalError>,
    /// What a dependency exports of other crates.
    reexports: Vec<reexports::Reexport>,
    /// The names of the dependencies that have been read.
    dependencies: BTreeSet<String>,
    pub index: index::Index,
}

pub struct Impl {
    pub of: TraitBound,
    pub on: Type,
    pub generics: Vec<Generic>,
    pub associated_types: Vec<(String, Type)>,
    /// Whether one of its methods is seen to use the clock, files, the network or the like.
    pub touches_the_outside: bool,
}

pub struct Constant {
    pub name: String,
    pub owner: Owner,
    pub visibility: Visibility,
    pub ty: Type,
    pub is_undocumented: bool,
}

pub struct Module {
    pub visibility: Visibility,
    pub place: Option<Place>,
}

pub struct TypeDefinition {
    pub item: Item,
    /// Its documentation, in lower case and without the examples.
    pub docs: String,
    /// The names of the type and const parameters.
    pub type_parameters: Vec<String>,
    /// The default of each of those, if it has one.
    pub defaults: Vec<Option<Type>>,
    pub lifetimes: usize,
    pub is_enum: bool,
    /// A struct has one, named after itself.
    pub variants: Vec<Variant>,
    /// For a union, the fields of which any one makes a valid value.
    pub alternatives: Vec<Field>,
    /// The names of the traits that it implements.
    pub traits: Vec<String>,
    pub derives_debug: bool,
    pub serde: SerdeOptions,
    pub is_undocumented: bool,
}

impl TypeDefinition {
    pub fn implements(&self, name: &str) -> bool {
        self.traits.iter().any(|own| own == name)
    }
}

pub struct Variant {
    pub name: String,
    pub style: Style,
    pub fields: Vec<Field>,
    pub is_non_exhaustive: bool,
    pub serde: SerdeOptions,
    pub is_undocumented: bool,
}

impl Variant {
    /// Whether code in the module `from`, or else in another crate, may write it as a literal.
    pub fn is_writable(&self, from: Option<&ItemPath>) -> bool {
        (from.is_some() || !self.is_non_exhaustive)
            && self.fields.iter().all(|field| field.visibility.includes(from))
    }
}

pub struct Field {
    pub name: String,
    pub ty: Type,
    pub visibility: Visibility,
    pub serde: SerdeOptions,
    pub is_undocumented: bool,
}

impl Catalogue {
    /// Whether a type is known to have `Debug`.
    pub fn has_debug(&self, ty: &Type) -> bool {
        !ty.any(|part| match self.definition(part) {
            Some(own) => !own.implements("Debug"),
            None if matches!(part, Type::Named { .. }) => part.standard().is_none(),
            None => {
                matches!(
                    part,
                    Type::Impl(_) | Type::Double(_) | Type::Parameter(_) | Type::Associated { .. }
                ) || matches!(part, Type::Dyn(bound) if bound.short() != "Error")
            }
        })
    }

    /// Whether two values of a type are known to compare with `==`.
    pub fn has_equality(&self, ty: &Type) -> bool {
        const WITH: [&str; 22] = [
            "BTreeMap",
            "BTreeSet",
            "Box",
            "Cow",
            "Duration",
            "IpAddr",
            "Ipv4Addr",
            "Ipv6Addr",
            "NonZero",
            "Option",
            "Ordering",
            "OsStr",
            "OsString",
            "Path",
            "PathBuf",
            "Range",
            "RangeInclusive",
            "Rc",
            "Result",
            "String",
            "Vec",
            "VecDeque",
        ];
        !ty.any(|part| match (part, self.definition(part)) {
            (_, Some(own)) => !own.implements("PartialEq"),
            (Type::Named { .. }, _) => {
                part.standard().is_none_or(|(name, _)| !WITH.contains(&name))
            }
            _ => matches!(
                part,
                Type::Impl(_)
                    | Type::Dyn(_)
                    | Type::Double(_)
                    | Type::Parameter(_)
                    | Type::Associated { .. }
                    | Type::FnPointer(_)
                    | Type::Other(_)
            ),
        })
    }

    /// Whether a type is known to have `Clone`.
    pub fn has_clone(&self, ty: &Type) -> bool {
        const WITHOUT: [&str; 8] =
            ["Mutex", "RwLock", "Receiver", "File", "Pin", "BufReader", "BufWriter", "Chain"];
        match (ty, ty.standard()) {
            (_, Some(("Arc" | "Rc", _))) | (Type::Reference { mutable: false, .. }, _) => true,
            (Type::Named { name, .. }, Some(("Error", _))) => name.contains("::fmt::"),
            (Type::Named { arguments, .. }, standard) => {
                let is_derived = |own: &TypeDefinition| own.implements("Clone");
                standard.map_or(self.definition(ty).is_some_and(is_derived), |(name, _)| {
                    !WITHOUT.contains(&name)
                }) && arguments.iter().all(|one| self.has_clone(one))
            }
            (Type::Tuple(fields), _) => fields.iter().all(|one| self.has_clone(one)),
            (Type::Array(item, _) | Type::Slice(item), _) => self.has_clone(item),
            _ => !matches!(
                ty,
                Type::Reference { .. }
                    | Type::Impl(_)
                    | Type::Dyn(_)
                    | Type::Double(_)
                    | Type::Other(_)
            ),
        }
    }

    /// Whether a method call on a type would find something else than its method of this name: a
    /// method of a standard trait that takes its receiver sooner.
    pub fn is_shadowed(&self, function: &Function) -> bool {
        const BY_VALUE: [(&str, &str); 3] = [
            ("Ord", "max min clamp"),
            ("IntoIterator", "into_iter"),
            (
                "Iterator",
                "chain cloned cmp collect copied count cycle enumerate eq filter filter_map flat_map flatten fold for_each fuse ge gt inspect into_iter last le lt map map_while max max_by max_by_key min min_by min_by_key ne partial_cmp partition peekable product reduce rev scan skip skip_while step_by sum take take_while unzip zip",
            ),
        ];
        let (Owner::Inherent(on), Some(receiver)) = (&function.owner, function.parameters.first())
        else {
            return false;
        };
        let has_it = |(name, methods): &(&str, &str)| {
            methods.split(' ').any(|method| method == function.name)
                && self.definition(on).is_some_and(|own| own.implements(name))
        };
        matches!(receiver.ty, Type::Reference { .. })
            && (function.name == "into" || BY_VALUE.iter().any(has_it))
    }

    /// Whether a type has an inherent method of this name.
    pub fn has_method(&self, ty: &Type, name: &str) -> bool {
        let is_of = |on: &Type| {
            self.definition(on).zip(self.definition(ty)).is_some_and(|(a, b)| std::ptr::eq(a, b))
        };
        self.index
            .named(name)
            .iter()
            .any(|at| matches!(&self.function(at.0).owner, Owner::Inherent(on) if is_of(on)))
    }

    /// Whether a type has one of the crate's own in it that has a lifetime, or an object that may.
    pub fn has_lifetimes(&self, ty: &Type) -> bool {
        ty.any(|part| {
            matches!(part, Type::Dyn(_))
                || self.definition(part).is_some_and(|own| own.lifetimes > 0)
        })
    }

    pub fn read(unit: &Unit, toolchain: &Toolchain) -> Result<Self> {
        let rustdoc = Rustdoc { unit, invocation: &unit.invocation, toolchain };
        let document = rustdoc::Document::make(rustdoc)?;
        format::check(&document, rustdoc)?;
        let catalogue = items::read(&document, unit, None);
        Ok(Self { index: index::Index::of(&catalogue), ..catalogue })
    }

    /// The functions that can make or change a value.
    pub fn usable_functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().chain(&self.foreign_functions)
    }

    /// The usable function with this index.
    pub fn function(&self, at: usize) -> &Function {
        self.functions.get(at).unwrap_or_else(|| &self.foreign_functions[at - self.functions.len()])
    }

    /// The function itself, or the crate's own type or trait that it belongs to.
    pub fn owner_of<'c>(&'c self, function: &'c Function) -> Option<&'c Item> {
        let is_own = |item: &&Item| !item.path.is_foreign();
        let own = |ty: &Type| self.definition(ty.peeled()).map(|own| &own.item).filter(is_own);
        match &function.owner {
            Owner::Free(item) | Owner::Trait(item) => Some(item),
            Owner::Inherent(on) => own(on),
            Owner::TraitImpl { on, of } => {
                own(on).or_else(|| self.traits.get(&of.name).filter(is_own))
            }
        }
    }

    /// Whether another crate can name a function.
    pub fn is_public(&self, function: &Function) -> bool {
        let of_trait = match &function.owner {
            Owner::TraitImpl { of, .. } if of.name.starts_with("crate::") => {
                self.traits.get(&of.name)
            }
            _ => None,
        };
        function.visibility.includes(None)
            && self
                .owner_of(function)
                .into_iter()
                .chain(of_trait)
                .all(|it| it.public_path.is_some())
    }

    pub fn definition(&self, ty: &Type) -> Option<&TypeDefinition> {
        let Type::Named { name, .. } = ty else { return None };
        self.types.get(name)
    }

    /// A function's label, as a generated file has it.
    pub fn label_of(&self, function: &Function) -> String {
        crate::util::printable(&crate::model::label(
            &self.name_of(function),
            function.of_trait().as_deref(),
        ))
    }

    /// A function's path, without the crate: `dates::Date::new`.
    pub fn name_of(&self, function: &Function) -> String {
        let owner = match &function.owner {
            Owner::Free(item) => return item.path.to_string(),
            Owner::Trait(item) => item.path.to_string(),
            Owner::Inherent(ty) | Owner::TraitImpl { on: ty, .. } => self
                .definition(ty.peeled())
                .map_or_else(|| ty.to_string(), |own| own.item.path.to_string()),
        };
        format!("{owner}::{}", function.name)
    }

    /// The path by which code in the module `from` can name an item. Without a module, that is
    /// code in another crate.
    pub fn path_from(&self, item: &Item, from: Option<&ItemPath>) -> Option<ItemPath> {
        let can_see_modules = item.path.ancestors().all(|module| {
            self.modules.get(&module).is_some_and(|module| module.visibility.includes(from))
        });
        let is_direct = from.is_some() && can_see_modules && item.visibility.includes(from);
        if is_direct { Some(item.path.clone()) } else { item.public_path.clone() }
    }
}
