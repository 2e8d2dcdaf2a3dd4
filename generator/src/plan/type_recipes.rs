//! Gives each type one recipe, in two phases.
//!
//! The first phase only asks whether a type can be made, and stops at the first way. The second
//! finds all the ways, but only for the types that some call turned out to need. By then a type
//! that contains itself is known, so neither phase can go round in a circle.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use heck::ToSnakeCase;

use super::builder::{BuildContext, RecipeBuilder};
use super::explore::contents;
use super::makers::is_in_variant;
use super::speller::Position;
use super::type_cache::{SeenType, Verdict};
use super::{PlanState, Planner};
use crate::analysis::TypeDefinition;
use crate::model::{
    Access, Application, Argument, Inputs, ItemPath, Ownership, Recipe, Type, TypeRecipe,
    TypeRecipeId,
};

/// Beside its literals and constants, a type is made by at most this many functions that take only
/// basic values, and this many that take the crate's own.
const MOST_BASIC_MAKERS: usize = 24;
const MOST_OTHER_MAKERS: usize = 10;
const MOST_CONSTANTS: usize = 8;
/// A dependency's type is not under test, so a few of its ways will do.
const MOST_FOREIGN_WAYS: usize = 8;
/// A generic type may be made from a larger instantiation of itself, and that from a larger one.
/// So only a target's own parameter may have more types inside each other than this.
const MOST_TYPE_NESTING: usize = 4;
/// A type that is this many recipes away from a target calls no function that needs a further
/// type. Otherwise the harness of one target would be that of the whole crate.
const FURTHEST_CALLS: usize = 2;
/// The same for the fields of its literals.
const FURTHEST_LITERALS: usize = 8;
/// How many new types may be nested in the simplest argument of a maker or a step.
const DEPTH_OF_ARGUMENTS: usize = 3;

impl Planner<'_> {
    /// Finds all the ways of these recipes, and of those that the ways need, the nearest first.
    pub(super) fn complete_recipes(&self, plan_state: &mut PlanState, roots: Vec<TypeRecipeId>) {
        let mut seen = BTreeSet::new();
        let mut pending: VecDeque<_> = roots.into_iter().map(|id| (id, 0)).collect();
        while let Some((id, distance)) = pending.pop_front() {
            if !seen.insert(id) {
                continue;
            }
            if let Some(SeenType { from, ty }) = plan_state.cache.incomplete.remove(&id) {
                self.builder(plan_state, from.as_ref()).complete(id, &ty, distance);
            }
            let needs = plan_state.recipes[id].ways().flat_map(|way| way.needs(Inputs::All));
            pending.extend(needs.map(|needed| (needed, distance + 1)));
        }
        plan_state.recipes.settle();
    }
}

impl RecipeBuilder<'_> {
    pub(super) fn seen(&self, ty: &Type) -> SeenType {
        SeenType { from: self.speller.from.cloned(), ty: ty.clone() }
    }

    /// The recipe of a type, if it has one or can be made with at most `depth` new types nested.
    pub(super) fn type_recipe(
        &mut self,
        ty: &Type,
        depth: usize,
        is_parameter: bool,
    ) -> Option<TypeRecipeId> {
        let own = self.speller.catalogue.definition(ty).filter(|own| is_sized(own))?;
        let key = self.seen(ty);
        let tried = match self.cache.verdicts.get(&key) {
            Some(&Verdict::Makeable(id)) => return Some(id),
            Some(&Verdict::NotWithin(tried)) => tried,
            None => 0,
        };
        (is_parameter || ty.nesting() <= MOST_TYPE_NESTING).then_some(())?;
        let spelled = self.speller.ty(ty, Position::Signature)?;
        let most_depth = depth;
        // The shallowest ways are tried first, so a way that needs the type itself finds it failed.
        for depth in tried + 1..=depth {
            let context = BuildContext::preparing(depth - 1, self.max_length);
            let mut maker = self.first_maker(ty, own, context);
            // What is hidden or deprecated is used only where the deepest documented way fails.
            let is_last_resort = maker.is_none() && depth >= DEPTH_OF_ARGUMENTS.min(most_depth);
            if is_last_resort {
                maker = self.first_maker(
                    ty,
                    own,
                    BuildContext { allows_undocumented: true, ..context },
                );
            }
            // A way that was tried may have needed the type, and found it through a type that is
            // known by now.
            if let Some(&Verdict::Makeable(id)) = self.cache.verdicts.get(&key) {
                return Some(id);
            }
            let Some(maker) = maker else {
                self.cache.verdicts.insert(key.clone(), Verdict::NotWithin(depth));
                continue;
            };
            let id = TypeRecipeId(self.recipes.by_type.len());
            self.recipes.by_type.push(TypeRecipe {
                home: key.from.clone(),
                ty: spelled,
                noun: noun(own.item.path.name()),
                variants: own.variants.len(),
                makers: vec![maker],
                ownership: self.ownership(ty, own),
                ..TypeRecipe::default()
            });
            self.cache.verdicts.insert(key.clone(), Verdict::Makeable(id));
            self.cache.incomplete.insert(id, key);
            self.cache.undocumented.extend(is_last_resort.then_some(id));
            return Some(id);
        }
        None
    }

    fn ownership(&self, ty: &Type, own: &TypeDefinition) -> Ownership {
        let catalogue = self.speller.catalogue;
        let is_copy = |part: &Type| match catalogue.definition(part) {
            Some(own) => own.implements("Copy"),
            None => !matches!(part, Type::Named { .. } | Type::Reference { mutable: true, .. }),
        };
        let is_channel = |part: &Type| {
            matches!(part.standard(), Some(("Sender" | "SyncSender" | "Receiver", _)))
        };
        let mut fields = contents::fields(own);
        Ownership {
            is_copy: !ty.any(|part| !is_copy(part)),
            borrows: catalogue.has_lifetimes(ty)
                || ty.any(|part| matches!(part, Type::Reference { is_static: false, .. })),
            shares_state: contents::has_cell(ty, catalogue)
                || fields.any(|one| one.any(is_channel)),
        }
    }

    fn first_maker(
        &mut self,
        ty: &Type,
        own: &TypeDefinition,
        context: BuildContext,
    ) -> Option<Application> {
        let mut functions = self.usable(self.speller.catalogue.index.giving(ty));
        (self.constants(ty, own, 1, context).into_iter().next())
            .or_else(|| self.literals(ty, own, context).into_iter().next())
            .or_else(|| functions.find_map(|(index, _)| self.producer(index, ty, context)))
            .or_else(|| self.deserialized(ty, context).into_iter().next())
    }

    /// Shrinking tries the first maker first. So that is the constructor which the examples call most,
    /// or else `new`, unless the value has a short literal.
    fn put_the_usual_first(&self, makers: &mut [Application]) {
        let rank = |(at, maker): (usize, &Application)| {
            let function = self.speller.catalogue.function(maker.function()?.0);
            let is_new = function.name == "new";
            let is_usual = (is_new || function.usage.calls > 0) && maker.extraction.is_empty();
            is_usual.then_some((function.usage.calls, is_new, Reverse(at)))
        };
        let best = makers.iter().enumerate().filter_map(rank).max();
        if let Some((.., Reverse(at))) = best.filter(|_| !makers[0].is_literal()) {
            makers[..=at].rotate_right(1);
        }
    }

    /// Finds the ways of a recipe that is `distance` others away from a target.
    fn complete(&mut self, id: TypeRecipeId, ty: &Type, distance: usize) {
        let Some(own) = self.speller.catalogue.definition(ty) else { return };
        let max_length = self.max_length;
        let allows_undocumented = self.cache.undocumented.contains(&id);
        let within = |furthest: usize| {
            let depth = if distance < furthest { DEPTH_OF_ARGUMENTS } else { 0 };
            BuildContext { allows_undocumented, ..BuildContext::preparing(depth, max_length) }
        };
        // The API of these types has only roundabout ways to give them contents.
        let receiver = self.filled_receiver(ty, within(FURTHEST_LITERALS));
        let ways = receiver.map(|way| vec![way]);
        if let Some(ways) = ways.or_else(|| self.json_values(ty, within(FURTHEST_LITERALS))) {
            self.recipes.by_type[id.0].makers = ways;
            return;
        }
        let is_foreign = own.item.path.is_foreign();
        let mut steps = self.steps(ty, own, within(FURTHEST_CALLS));
        if is_foreign {
            // A step that is given nothing to read only moves a generator or a cursor on.
            let is_read =
                |one: &Argument| !matches!(&one.recipe, Recipe::Reference(to) if to.mutable);
            steps.retain(|step| step.arguments.iter().any(is_read));
            steps.truncate(MOST_FOREIGN_WAYS);
        }
        // A constructor reads better than a wide literal.
        let (wide, mut makers): (Vec<_>, Vec<_>) = self
            .literals(ty, own, within(FURTHEST_LITERALS))
            .into_iter()
            .partition(|way| !own.is_enum && way.is_wide_literal());
        makers.extend(self.constants(ty, own, MOST_CONSTANTS, within(0)));
        let mut producers = self.producers(ty, within(FURTHEST_CALLS));
        let is_a_step = |way: &Application| {
            steps.iter().any(|step| step.receiver == Access::Moved && step.origin == way.origin)
                && way.arguments[0].ty == *ty
        };
        let has_literals = !makers.is_empty() || !wide.is_empty();
        producers.retain(|way| !(is_a_step(way) || (has_literals && is_in_variant(way))));
        let (basic, others): (Vec<_>, Vec<_>) =
            producers.into_iter().partition(Application::is_basic);
        let most_basic = if is_foreign { MOST_FOREIGN_WAYS } else { MOST_BASIC_MAKERS };
        makers.extend(basic.into_iter().take(most_basic));
        if !own.is_enum {
            self.put_the_usual_first(&mut makers);
        }
        makers.extend(wide);
        // Far from a target, a type that has a basic way does not need the roundabout ones.
        if makers.is_empty() || (distance < FURTHEST_CALLS && !is_foreign) {
            makers.extend(others.into_iter().take(MOST_OTHER_MAKERS));
        }
        if !own.variants.iter().any(|variant| variant.is_writable(self.speller.from)) {
            makers.extend(self.deserialized(ty, within(FURTHEST_LITERALS)));
        }
        // The first maker needs only earlier recipes, and the others may all need later ones.
        let type_recipe = &mut self.recipes.by_type[id.0];
        let ends = |way: &Application| way.needs(Inputs::Simplest).iter().all(|&other| other < id);
        if makers.iter().any(ends) {
            type_recipe.makers.clear();
        }
        type_recipe.makers.extend(makers);
        type_recipe.steps = steps;
    }
}

fn is_sized(own: &TypeDefinition) -> bool {
    let mut fields = own.variants.iter().flat_map(|variant| &variant.fields);
    fields.all(|field| !matches!(field.ty, Type::Str | Type::Slice(_)))
}

/// What a person calls a value of a type: its name, or the last word of a long one.
fn noun(name: &str) -> String {
    const LONGEST: usize = 12;
    let whole = name.to_snake_case();
    let last = whole.rsplit('_').next().filter(|it| whole.len() > LONGEST && it.len() > 2);
    last.filter(|it| ItemPath::identifier(it) == *it).unwrap_or(&whole).into()
}
