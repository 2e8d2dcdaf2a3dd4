//! An expression with holes. The harness and the test spell the same one, each in its own way.

use super::Helper;
use crate::catalogue::{Catalogue, ItemPath, TraitBound, Type};

#[derive(Clone, Default)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(String),
    /// An item of the crate under test.
    Item(ItemPath),
    /// A path within `std`.
    Std(String),
    /// A type that the test declares.
    Helper(Helper),
    /// A standard macro, with its `!`.
    Macro(String),
    /// Spells nothing, but brings one of the crate's traits into scope.
    Import(ItemPath),
    /// The same for a trait within `std`.
    ImportStd(String),
    /// The argument with this index.
    Value(usize),
    /// The same argument as a variable. Of a reference, it is what that points to.
    Place(usize),
    /// One of the templates, chosen by the integer argument with this index.
    Switch(usize, Vec<Template>),
}

impl Template {
    /// Reads a notation in which `$0` is a value, `@0` a place, `$(path)` a path within `std`,
    /// `$[name]` a macro, and each `$$` the next of `inserts`.
    pub fn new(notation: &str, inserts: &[&Template]) -> Self {
        let (mut pieces, mut inserts, mut rest) = (Vec::new(), inserts.iter(), notation);
        while let Some(at) = rest.find(['$', '@']) {
            pieces.push(Piece::Text(rest[..at].into()));
            let (sigil, after) = (&rest[at..=at], &rest[at + 1..]);
            let digits = after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len());
            let enclosed = |close| after[1..].split_once(close).expect("the notation is balanced");
            let (piece, next) = match (sigil, after[..digits].parse(), after.chars().next()) {
                ("@", Ok(index), _) => (vec![Piece::Place(index)], &after[digits..]),
                (_, Ok(index), _) => (vec![Piece::Value(index)], &after[digits..]),
                (_, _, Some('(')) => (vec![Piece::Std(enclosed(')').0.into())], enclosed(')').1),
                (_, _, Some('[')) => (vec![Piece::Macro(enclosed(']').0.into())], enclosed(']').1),
                _ => (inserts.next().expect("each `$$` has an insert").0.clone(), &after[1..]),
            };
            pieces.extend(piece);
            rest = next;
        }
        pieces.push(Piece::Text(rest.into()));
        Self(pieces)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Piece::Text(text.into()).into()
    }

    pub fn name(name: &str) -> Self {
        Self::text(ItemPath::identifier(name))
    }

    /// The templates with commas between them.
    pub fn list(items: impl IntoIterator<Item = Template>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.0).collect();
        Self(items.join(&Piece::Text(", ".into())))
    }

    /// A list of the values with these indices.
    pub fn values(indices: std::ops::Range<usize>) -> Self {
        Self::list(indices.map(|index| Piece::Value(index).into()))
    }

    pub fn has_place(&self, index: usize) -> bool {
        self.0.iter().any(|piece| match piece {
            Piece::Place(at) => *at == index,
            Piece::Switch(_, options) => options.iter().any(|option| option.has_place(index)),
            _ => false,
        })
    }
}

impl From<Piece> for Template {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

/// Where a type is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// As a type, with its lifetimes left out.
    Type,
    /// The same before `::`.
    Path,
    /// In a signature, where every lifetime is `'static`.
    Signature,
}

/// Spells types for code that is in the module `from`, or else in another crate.
#[derive(Clone, Copy)]
pub struct Speller<'a> {
    pub catalogue: &'a Catalogue,
    pub from: Option<&'a ItemPath>,
}

impl Speller<'_> {
    /// There is none for a type that cannot be named from there.
    pub fn ty(&self, ty: &Type, position: Position) -> Option<Template> {
        let inside = if position == Position::Path { Position::Type } else { position };
        let inner = |ty: &Type| self.ty(ty, inside);
        let all = |types: &[Type]| types.iter().map(inner).collect::<Option<Vec<_>>>();
        let spelled = match ty {
            Type::Bool
            | Type::Char
            | Type::Int(_)
            | Type::Float { .. }
            | Type::Str
            | Type::Const(_) => {
                return Some(Template::text(ty.to_string()));
            }
            Type::Named { name, arguments } => {
                if let Some(helper) = Helper::of(ty) {
                    return Some(Piece::Helper(helper).into());
                }
                let own = self.catalogue.definition(ty);
                let path = match own {
                    Some(own) => Piece::Item(self.catalogue.path_from(&own.item, self.from)?),
                    None => Piece::Std(ty.standard().and(public_std_path(name))?),
                };
                let lifetimes =
                    own.map_or(usize::from(name.ends_with("::Cow")), |own| own.lifetimes);
                let mut list = vec![
                    Template::text("'static");
                    if position == Position::Signature { lifetimes } else { 0 }
                ];
                list.extend(all(arguments)?);
                let notation = if position == Position::Path { "$$::<$$>" } else { "$$<$$>" };
                return Some(if list.is_empty() {
                    path.into()
                } else {
                    Template::new(notation, &[&path.into(), &Template::list(list)])
                });
            }
            Type::Tuple(fields) => Template::new(
                if fields.len() == 1 { "($$,)" } else { "($$)" },
                &[&Template::list(all(fields)?)],
            ),
            Type::Slice(item) => Template::new("[$$]", &[&inner(item)?]),
            Type::Array(item, len) => Template::new(&format!("[$$; {len}]"), &[&inner(item)?]),
            Type::Reference { to, mutable, .. } => {
                let lifetime = if position == Position::Signature { "'static " } else { "" };
                Template::new(
                    &format!("&{lifetime}{}$$", if *mutable { "mut " } else { "" }),
                    &[&inner(to)?],
                )
            }
            Type::Dyn(bound) if !bound.is_callable() => {
                Template::new("dyn $$", &[&self.bound(bound)?])
            }
            Type::FnPointer(signature) => self.signature("fn", signature)?,
            Type::Dyn(bound) => self.signature(&format!("dyn {}", bound.short()), bound)?,
            Type::Impl(_) if position != Position::Signature => Template::text("_"),
            _ => return None,
        };
        Some(if position == Position::Path { Template::new("<$$>", &[&spelled]) } else { spelled })
    }

    /// What can be called has lifetimes of its own, so they are always left out.
    fn signature(&self, keyword: &str, signature: &TraitBound) -> Option<Template> {
        let spell = |ty: &Type| self.ty(ty, Position::Type);
        let parameters =
            Template::list(signature.arguments.iter().map(spell).collect::<Option<Vec<_>>>()?);
        Some(match signature.associated("Output").filter(|output| **output != Type::UNIT) {
            Some(output) => {
                Template::new(&format!("{keyword}($$) -> $$"), &[&parameters, &spell(output)?])
            }
            None => Template::new(&format!("{keyword}($$)"), &[&parameters]),
        })
    }

    /// A trait with its arguments.
    pub fn bound(&self, bound: &TraitBound) -> Option<Template> {
        let path = match self.import(bound)? {
            Piece::Import(path) => Piece::Item(path),
            _ => Piece::Std(public_std_path(&bound.name)?),
        };
        let arguments = bound
            .arguments
            .iter()
            .map(|ty| self.ty(ty, Position::Type))
            .collect::<Option<Vec<_>>>()?;
        Some(if arguments.is_empty() {
            path.into()
        } else {
            Template::new("$$<$$>", &[&path.into(), &Template::list(arguments)])
        })
    }

    /// What brings a trait into scope.
    pub fn import(&self, bound: &TraitBound) -> Option<Piece> {
        match self.catalogue.traits.get(&bound.name) {
            Some(own) => self.catalogue.path_from(own, self.from).map(Piece::Import),
            None => bound.standard().and(public_std_path(&bound.name)).map(Piece::ImportStd),
        }
    }
}

/// The standard library defines things in private modules, and exports them near the top.
fn public_std_path(definition: &str) -> Option<String> {
    let names: Vec<_> = definition.split("::").skip(1).collect();
    match names[..] {
        [module @ "sync", inner @ ("atomic" | "mpsc"), .., name] => {
            Some(format!("{module}::{inner}::{name}"))
        }
        [module, .., name] => Some(format!("{module}::{name}")),
        _ => None,
    }
}
