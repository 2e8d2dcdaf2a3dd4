//! Spells types and traits as templates.

use super::bindings::Bindings;
use super::{helpers, standard};
use crate::analysis::{Alias, Catalogue};
use crate::model::{ItemPath, Piece, Style, Template, TraitBound, Type};

/// Where a type is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// In the place of a type, with its lifetimes left out.
    Type,
    /// Before `::`, with its lifetimes left out.
    Path,
    /// As a parameter of a method, where every lifetime is `'_`.
    Parameter,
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
    /// Spells a type, if it can be named from this module.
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
                if let Some(helper) = helpers::of_type(ty) {
                    return Some(helper);
                }
                let own = self.catalogue.definition(ty);
                let direct = || {
                    let path = match own {
                        Some(own) => Piece::Item(self.catalogue.path_from(&own.item, self.from)?),
                        None => Piece::Std(ty.standard().and(public_std_path(name))?),
                    };
                    let lifetimes =
                        own.map_or(usize::from(standard::has_a_lifetime(ty)), |own| own.lifetimes);
                    let stated = own.map_or(arguments.len(), |own| {
                        // A path with no argument at all would leave each to be inferred.
                        let fewest = usize::from(position == Position::Path);
                        count_to_state(arguments, &own.defaults).max(fewest).min(arguments.len())
                    });
                    Some(with_arguments(path, lifetimes, all(&arguments[..stated])?, position))
                };
                let by_alias = |is_wanted: fn(&Alias) -> bool| {
                    let aliases = self.catalogue.aliases.values();
                    aliases.filter(|it| is_wanted(it)).find_map(|alias| {
                        let arguments = all(&arguments_of(alias, ty)?)?;
                        let path = Piece::Item(self.catalogue.path_from(&alias.item, self.from)?);
                        Some(with_arguments(path, alias.lifetimes, arguments, position))
                    })
                };
                // No literal of a tuple struct or a unit struct can be written with an alias.
                let suits_an_alias = own.is_some_and(|own| {
                    own.is_enum || own.variants.iter().all(|it| it.style == Style::Named)
                });
                let as_in_the_source = suits_an_alias
                    .then(|| by_alias(|it| it.item.path.is_foreign() || it.names_constants()))
                    .flatten();
                return as_in_the_source
                    .or_else(direct)
                    .or_else(|| by_alias(|it| it.item.path.is_foreign()))
                    .or_else(|| by_alias(|_| true));
            }
            Type::Tuple(fields) => Template::new(
                if fields.len() == 1 { "($$,)" } else { "($$)" },
                &[&Template::list(all(fields)?)],
            ),
            Type::Slice(item) => Template::new("[$$]", &[&inner(item)?]),
            Type::Array(item, len) => Template::new(&format!("[$$; {len}]"), &[&inner(item)?]),
            Type::Reference { to, mutable, .. } => {
                let lifetime = if position == Position::Signature { "'static " } else { "" };
                let is_sum = matches!(&**to, Type::Dyn(bound) if !bound.markers.is_empty());
                let (mutable, to) = (if *mutable { "mut " } else { "" }, inner(to)?);
                Template::new(
                    &format!("&{lifetime}{mutable}{}", if is_sum { "($$)" } else { "$$" }),
                    &[&to],
                )
            }
            Type::Dyn(bound) => {
                let main = match bound.is_callable() {
                    true => self.signature(bound.short(), bound)?,
                    false => self.with_associated_types(bound, inside)?,
                };
                let markers = bound.markers.iter().map(|marker| format!(" + {marker}"));
                Template::new(&format!("dyn $${}", markers.collect::<String>()), &[&main])
            }
            Type::FnPointer(signature) => {
                let abi = signature.markers.first().map(|abi| format!("extern {abi:?} "));
                self.signature(&(abi.unwrap_or_default() + "fn"), signature)?
            }
            Type::Double(bounds) => return self.double(bounds),
            Type::Impl(_) if position != Position::Signature => Template::text("_"),
            _ => return None,
        };
        Some(if position == Position::Path { Template::new("<$$>", &[&spelled]) } else { spelled })
    }

    /// Spells a type for a function's parameter, unless some part of it has no name of its own.
    pub fn exact(&self, ty: &Type) -> Option<Template> {
        let is_exact = !ty.any(|part| matches!(part, Type::Impl(_) | Type::Dyn(_)));
        is_exact.then(|| self.ty(ty, Position::Type))?
    }

    /// Spells a type for a function's result, unless some part of it has no name of its own.
    pub fn lasting(&self, ty: &Type) -> Option<Template> {
        let is_unclear = |part: &Type| matches!(part, Type::Impl(_) | Type::Dyn(_));
        (!ty.any(is_unclear)).then(|| self.ty(ty, Position::Signature))?
    }

    /// Spells what a factory of a type returns.
    pub fn result(&self, ty: &Type) -> Option<Template> {
        let bounds = match ty {
            Type::Impl(bounds) => &bounds[..],
            Type::Dyn(bound) => std::slice::from_ref(bound),
            _ => return self.ty(ty, Position::Signature),
        };
        let each =
            bounds.iter().map(|it| Some(self.with_associated_types(it, Position::Signature)?.0));
        let sum = each.collect::<Option<Vec<_>>>()?.join(&Piece::Text(" + ".into()));
        Some(Template::new("impl $$", &[&Template(sum)]))
    }

    /// Spells a callable type. It has lifetimes of its own, so they are always left out.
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
        self.with_associated_types(
            &TraitBound::new(bound.name.clone(), bound.arguments.clone()),
            Position::Type,
        )
    }

    fn with_associated_types(&self, bound: &TraitBound, position: Position) -> Option<Template> {
        let path = match self.import(bound)? {
            Piece::Import(path) => Piece::Item(path),
            _ => Piece::Std(public_std_path(&bound.name)?),
        };
        let associated = bound.associated_types.iter().map(|(name, ty)| {
            Some(Template::new(&format!("{name} = $$"), &[&self.ty(ty, position)?]))
        });
        let arguments = bound.arguments.iter().map(|ty| self.ty(ty, position)).chain(associated);
        Some(with_arguments(path, 0, arguments.collect::<Option<_>>()?, Position::Type))
    }

    /// The piece that brings a trait into scope.
    pub fn import(&self, bound: &TraitBound) -> Option<Piece> {
        match self.catalogue.traits.get(&bound.name) {
            Some(own) => self.catalogue.path_from(own, self.from).map(Piece::Import),
            None => bound.standard().and(public_std_path(&bound.name)).map(Piece::ImportStd),
        }
    }
}

fn with_arguments(
    path: Piece,
    lifetimes: usize,
    arguments: Vec<Template>,
    position: Position,
) -> Template {
    let lifetime = match position {
        Position::Signature => Some("'static"),
        Position::Parameter => Some("'_"),
        Position::Type | Position::Path => None,
    };
    let list =
        [lifetime.map_or(Vec::new(), |it| vec![Template::text(it); lifetimes]), arguments].concat();
    let notation = if position == Position::Path { "$$::<$$>" } else { "$$<$$>" };
    if list.is_empty() {
        path.into()
    } else {
        Template::new(notation, &[&path.into(), &Template::list(list)])
    }
}

/// The fewest arguments with which an alias stands for a type.
fn arguments_of(alias: &Alias, ty: &Type) -> Option<Vec<Type>> {
    let mut bindings = Bindings::default();
    (matches!(alias.ty, Type::Named { .. }) && bindings.unify(&alias.ty, ty)).then_some(())?;
    let mut arguments: Vec<_> =
        alias.parameters.iter().map(|name| bindings.get(name).cloned()).collect::<Option<_>>()?;
    arguments.truncate(count_to_state(&arguments, &alias.defaults));
    Some(arguments)
}

/// How many arguments come before those that are all their parameters' defaults.
fn count_to_state(arguments: &[Type], defaults: &[Option<Type>]) -> usize {
    let differs =
        |at: &usize| defaults.get(*at).is_none_or(|it| it.as_ref() != Some(&arguments[*at]));
    (0..arguments.len()).rfind(differs).map_or(0, |last| last + 1)
}

/// The standard library defines things in private modules, and exports them near the top.
fn public_std_path(definition: &str) -> Option<String> {
    let names: Vec<_> = definition.split("::").skip(1).collect();
    match names[..] {
        [module @ "sync", inner @ ("atomic" | "mpsc"), .., name] => {
            Some(format!("{module}::{inner}::{name}"))
        }
        ["os", "fd", .., name] => Some(format!("os::unix::io::{name}")),
        ["os", "unix", module, .., name] => Some(format!("os::unix::{module}::{name}")),
        [module, .., name] => Some(format!("{module}::{name}")),
        _ => None,
    }
}
