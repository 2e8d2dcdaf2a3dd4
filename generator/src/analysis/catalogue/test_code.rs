//! Adds the factories that are under `cfg(test)`, with the types that only they can give.

use std::collections::BTreeSet;

use anyhow::Result;

use super::index::Index;
use super::rustdoc::{Document, Rustdoc};
use super::{Catalogue, items};
use crate::model::{Item, ItemPath, Owner, Visibility};
use crate::project::{Toolchain, Unit};

impl Catalogue {
    /// Adds the functions of these `names`. None is a target, and only tests inside the crate can call them.
    pub fn add_test_code(
        &mut self,
        names: &BTreeSet<String>,
        unit: &Unit,
        toolchain: &Toolchain,
    ) -> Result<()> {
        let mut invocation = unit.invocation.clone();
        invocation.flags.add("--cfg", "test".into());
        let document =
            Document::of_test_code(Rustdoc { unit, invocation: &invocation, toolchain })?;
        let mut other = items::read(&document, unit, None);
        let keep_inside = |visibility: &mut Visibility| {
            if *visibility == Visibility::Public {
                *visibility = Visibility::Within(ItemPath::default());
            }
        };
        let hide = |item: &mut Item| {
            item.public_path = None;
            keep_inside(&mut item.visibility)
        };
        other.functions.retain(|new| {
            names.contains(&new.name) && self.functions.iter().all(|it| it.place != new.place)
        });
        for function in &mut other.functions {
            keep_inside(&mut function.visibility);
            if let Owner::Free(item) = &mut function.owner {
                hide(item);
            }
        }
        other.types.retain(|name, _| !self.types.contains_key(name));
        other.types.values_mut().for_each(|own| hide(&mut own.item));
        let given: Vec<_> = other.functions.iter().flat_map(|it| it.output.names()).collect();
        other.impls.retain(|it| {
            it.on.names().iter().any(|it| given.contains(it) && other.types.contains_key(it))
        });
        self.types.extend(other.types);
        self.impls.extend(other.impls);
        self.modules = other.modules.into_iter().chain(std::mem::take(&mut self.modules)).collect();
        self.foreign_functions.extend(other.functions);
        self.index = Index::of(self);
        Ok(())
    }
}
