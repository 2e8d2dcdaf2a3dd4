//! Matches types that have parameters with types that have none.

use crate::model::{TraitBound, Type};

/// The types that have been chosen for some parameters.
#[derive(Clone, Default)]
pub struct Bindings {
    pub(super) names: Vec<String>,
    pub(super) types: Vec<Type>,
}

impl Bindings {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.names.iter().position(|known| known == name).map(|at| &self.types[at])
    }

    pub(super) fn set(&mut self, name: &str, ty: Type) {
        self.names.push(name.into());
        self.types.push(ty);
    }

    pub fn apply(&self, ty: &Type) -> Type {
        ty.substitute(&self.names, &self.types)
    }

    pub fn apply_to(&self, bound: &TraitBound) -> TraitBound {
        bound.substitute(&self.names, &self.types)
    }

    /// Whether some choice of the parameters in `pattern` makes it `wanted`.
    pub fn fits(pattern: &Type, wanted: &Type) -> bool {
        Self::default().unify(pattern, wanted)
    }

    /// Binds the parameters in `pattern` so that it becomes `wanted`, if that can be done.
    pub fn unify(&mut self, pattern: &Type, wanted: &Type) -> bool {
        match (pattern, wanted) {
            (Type::Parameter(name), _) => match self.get(name) {
                Some(bound) => bound == wanted,
                None => {
                    self.set(name, wanted.clone());
                    true
                }
            },
            (Type::Named { name, arguments }, Type::Named { name: other, arguments: wanted }) => {
                Type::is_same_name(name, other)
                    && arguments
                        .iter()
                        .zip(wanted)
                        .all(|(pattern, wanted)| self.unify(pattern, wanted))
            }
            (
                Type::Reference { to, mutable, .. },
                Type::Reference { to: wanted, mutable: other, .. },
            ) => mutable == other && self.unify(to, wanted),
            // The iterator of a vector is what comes of passing that vector.
            (Type::Associated { of, name }, _) if name == "IntoIter" => match wanted.standard() {
                Some(("IntoIter", [item])) => {
                    self.unify(of, &Type::from_std("vec::Vec", vec![item.clone()]))
                }
                _ => false,
            },
            (Type::Slice(item), Type::Slice(wanted)) => self.unify(item, wanted),
            (Type::Array(item, len), Type::Array(wanted, other)) => {
                len == other && self.unify(item, wanted)
            }
            (Type::GenericArray(item, len), Type::Array(wanted, other)) => {
                self.unify(&Type::Parameter(len.clone()), &Type::Const(other.to_string()))
                    && self.unify(item, wanted)
            }
            (Type::Tuple(fields), Type::Tuple(wanted)) => {
                fields.len() == wanted.len()
                    && fields.iter().zip(wanted).all(|(field, wanted)| self.unify(field, wanted))
            }
            (Type::FnPointer(own), Type::FnPointer(wanted)) => {
                let parts = |of: &TraitBound| {
                    let output = of.associated("Output").cloned().unwrap_or(Type::UNIT);
                    Type::Tuple(of.arguments.iter().cloned().chain([output]).collect())
                };
                own.markers == wanted.markers && self.unify(&parts(own), &parts(wanted))
            }
            _ => pattern == wanted,
        }
    }
}
