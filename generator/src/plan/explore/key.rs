//! Plans how to tell apart the states that a hand-written `==` calls equal.

use super::code::{self, Code, Reach};
use super::contents;
use super::tokens::{self, Token};
use crate::analysis::TypeDefinition;
use crate::model::{Function, ItemPath, Type};

/// A recursive type has no key, and this ends the attempt.
const DEEPEST: usize = 12;
const ASSIGNMENTS: [&str; 3] = ["=", "+=", "-="];
/// The methods that a field which only keeps statistics may be updated with.
const ARITHMETIC: [&str; 2] = ["wrapping_add", "saturating_add"];

/// How to write a value to a hasher, so that different values write different bytes.
pub enum Key {
    /// Nothing has to be written, because `==` compares the value.
    Compared,
    /// The value's `Hash` is derived or standard throughout.
    Hashed,
    /// The path and the fields of each variant, or of the struct.
    Variants(Vec<(ItemPath, Vec<(String, Key)>)>),
    Tuple(Vec<Key>),
    /// Whatever `iter` gives.
    Items(Box<Key>),
    /// The entries of a map, with a key for the map's keys and one for its values.
    Entries(Box<[Key; 2]>),
    /// The key of the value that an expression of the reference `__v` refers to.
    Through(&'static str, Box<Key>),
}

pub struct KeyPlanner<'a> {
    pub code: &'a Code<'a>,
    /// The module that the harness goes in.
    pub module: &'a ItemPath,
    /// All the code that runs during an exploration.
    pub reach: &'a Reach,
}

impl KeyPlanner<'_> {
    /// The error is a type that cannot be looked into.
    pub fn of(&self, ty: &Type) -> Result<Key, Type> {
        self.plan(ty, true, DEEPEST)
    }

    /// The key of a type. A value `is_compared` if each `==` around it is derived.
    fn plan(&self, ty: &Type, is_compared: bool, depth: usize) -> Result<Key, Type> {
        let catalogue = self.code.catalogue;
        let parts = contents::parts(ty, catalogue);
        let mut types = parts.iter().filter_map(|part| catalogue.definition(part));
        // `==` calls 0.0 and -0.0 equal.
        let has_float = parts.iter().any(|part| matches!(part, Type::Float { .. }));
        if is_compared && !has_float && types.all(contents::derives_eq) {
            return Ok(Key::Compared);
        } else if parts.iter().all(|part| self.hashes_all(part)) {
            return Ok(Key::Hashed);
        }
        let depth = depth.checked_sub(1).ok_or_else(|| ty.clone())?;
        let inner = |ty| self.plan(ty, is_compared, depth);
        let through = |notation, key| Ok(Key::Through(notation, Box::new(key)));
        match (ty, ty.standard(), catalogue.definition(ty)) {
            (Type::Float { .. }, ..) => through("&__v.to_bits()", Key::Hashed),
            (Type::Tuple(parts), ..) => {
                parts.iter().map(inner).collect::<Result<_, _>>().map(Key::Tuple)
            }
            (Type::Array(item, _) | Type::GenericArray(item, _) | Type::Slice(item), ..) => {
                Ok(Key::Items(Box::new(inner(item)?)))
            }
            (
                _,
                Some(("Vec" | "VecDeque" | "LinkedList" | "BTreeSet" | "Option", [item, ..])),
                _,
            ) => Ok(Key::Items(Box::new(inner(item)?))),
            (_, Some(("BTreeMap", [key, value, ..])), _) => {
                Ok(Key::Entries(Box::new([inner(key)?, inner(value)?])))
            }
            (Type::Reference { to, .. }, ..) => through("&**__v", inner(to)?),
            (_, Some(("Box" | "Rc" | "Arc", [to, ..])), _) => through("&**__v", inner(to)?),
            (_, Some(("Cell", [to])), _) => through("&__v.get()", inner(to)?),
            (_, Some(("RefCell", [to])), _) => through("&*__v.borrow()", inner(to)?),
            (_, Some(("Mutex", [to])), _) => {
                through("&*__v.lock().unwrap_or_else(|__e| __e.into_inner())", inner(to)?)
            }
            (_, Some((name, _)), _) if name.starts_with("Atomic") => {
                through("&__v.load(__std::sync::atomic::Ordering::SeqCst)", Key::Hashed)
            }
            (Type::Named { arguments, .. }, _, Some(own)) => {
                self.variants(ty, own, arguments, is_compared && contents::derives_eq(own), depth)
            }
            _ => Err(ty.clone()),
        }
    }

    fn variants(
        &self,
        ty: &Type,
        own: &TypeDefinition,
        arguments: &[Type],
        is_compared: bool,
        depth: usize,
    ) -> Result<Key, Type> {
        let path = self.code.catalogue.path_from(&own.item, Some(self.module));
        let path = path.filter(|path| !path.is_foreign()).ok_or_else(|| ty.clone())?;
        let mut variants = Vec::new();
        for variant in &own.variants {
            let mut fields = Vec::new();
            for field in &variant.fields {
                if !own.is_enum && self.is_statistic(&field.name, &field.ty, own) {
                    continue;
                }
                let inner = field.ty.substitute(&own.type_parameters, arguments);
                match self.plan(&inner, is_compared, depth)? {
                    Key::Compared => {}
                    _ if !field.visibility.includes(Some(self.module)) => return Err(ty.clone()),
                    key => fields.push((field.name.clone(), key)),
                }
            }
            variants
                .push((if own.is_enum { path.join(&variant.name) } else { path.clone() }, fields));
        }
        Ok(Key::Variants(variants))
    }

    fn hashes_all(&self, part: &Type) -> bool {
        let catalogue = self.code.catalogue;
        match (part, part.standard(), catalogue.definition(part)) {
            (_, Some((name, _)), _) => {
                contents::is_plain(name) && !["HashMap", "HashSet", "Poll"].contains(&name)
            }
            (.., Some(own)) => {
                let mut functions = catalogue.usable_functions();
                contents::derives_eq(own)
                    && own.implements("Hash")
                    && !functions.any(|one| contents::implements(one, "Hash", own, catalogue))
            }
            _ => !matches!(part, Type::Float { .. }) && !contents::is_opaque(part, catalogue),
        }
    }

    /// Whether a field is an integer that the running code only reads to update it.
    fn is_statistic(&self, name: &str, ty: &Type, own: &TypeDefinition) -> bool {
        let catalogue = self.code.catalogue;
        let only_makes = |function: &Function| {
            let is_own =
                |ty: &Type| catalogue.definition(ty).is_some_and(|it| std::ptr::eq(it, own));
            function.output.any(is_own)
                && function.parameters.iter().all(|one| one.ty.names().is_empty())
        };
        let is_read = |before: &[Token], rest: &[Token], is_made: bool| {
            let start = before.iter().rposition(|token| token.is(";") || token.is_block());
            let head = &before[start.map_or(0, |at| at + 1)..];
            let statement = [head, tokens::until(rest, ";")].concat();
            let is_literal_field = is_made && !tokens::ends_with(before, ".");
            rest[0].is(name) && !is_literal_field && !is_update(&statement, name)
        };
        let is_in_macro = self.code.definitions().any(|(item, definition)| {
            definition.kind == code::Kind::Macro
                && self.reach.words.contains(item)
                && tokens::words(&definition.tokens).contains(name)
        });
        matches!(ty, Type::Int(_))
            && !name.starts_with(char::is_numeric)
            && !is_in_macro
            && self.reach.functions.iter().all(|&at| {
                let is_made = only_makes(&catalogue.functions[at.0]);
                let body = self.code.body(at);
                body.is_some_and(|body| !tokens::any(body, |a, b| is_read(a, b, is_made)))
            })
    }
}

/// Whether a statement only assigns to `self.name`, and calls none of the crate's code.
fn is_update(statement: &[Token], name: &str) -> bool {
    let [me, dot, field, operator, value @ ..] = statement else { return false };
    let is_foreign = |_: &[Token], rest: &[Token]| match &rest[0] {
        Token::Word(word) => word != "self" && word != name && !ARITHMETIC.contains(&&**word),
        Token::Operator(operator) => operator != "." && operator != "+",
        _ => false,
    };
    me.is("self")
        && dot.is(".")
        && field.is(name)
        && ASSIGNMENTS.contains(&operator.text())
        && !tokens::any(value, is_foreign)
}
