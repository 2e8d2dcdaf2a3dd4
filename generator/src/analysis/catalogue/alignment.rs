//! Pairs the functions of two versions of a crate, so that one index means the same in both.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Catalogue;
use super::index::Index;
use super::shared_api::{self, Renamings, absent};
use crate::model::{Function, FunctionIndex, Owner, Side, Sides, Type};

/// The derived functions of these traits show nothing that a caller may rely on, or nothing at all.
const UNTELLING: [&str; 5] = ["Clone", "Debug", "Eq", "Serialize", "Deserialize"];

#[derive(Clone, Copy, PartialEq)]
pub enum Mismatch {
    Added,
    Removed,
    OtherSignature,
}

/// A function that no call can be made of on both versions.
pub struct Unmatched {
    pub mismatch: Mismatch,
    /// Its label in the version that has it.
    pub label: String,
    pub is_public: bool,
}

/// A function of one version, and whether `derive` wrote it.
type Listed = (Function, bool);

/// Gives both catalogues one list of functions, and cuts the current one down to what both have.
///
/// A version that lacks a function gets a copy that no test can name. A derived function is
/// listed only if the other version's is written by hand, or if its type is public and `has_changed`.
pub fn align(
    mut sides: Sides<&mut Catalogue>,
    has_changed: impl Fn(&Function) -> bool,
) -> BTreeMap<FunctionIndex, Unmatched> {
    let mut listed = Sides::each(|side| {
        let Catalogue { functions, derived, .. } = &mut *sides[side];
        let written = functions.drain(..).map(|it| (it, false));
        Vec::from_iter(written.chain(derived.drain(..).map(|it| (it, true))).map(Some))
    });
    let both = Sides { baseline: &*sides.baseline, current: &*sides.current };
    let names = Renamings::of(both);
    let impls = Sides::each(|side| names.impls(both[side], side));
    let mut functions = Sides::<Vec<Function>>::default();
    let mut unmatched = BTreeMap::new();
    for indices in pairs(&listed, both, &names) {
        let pair = Sides::each(|side| listed[side][indices[side]?].take());
        let is_left_out = |(function, is_derived): &Listed| {
            let is_untelling = matches!(&function.owner, Owner::TraitImpl { of, .. } if UNTELLING.contains(&of.short()));
            *is_derived
                && (is_untelling
                    || pair.baseline.is_none()
                    || !both.current.is_public(function)
                    || !has_changed(function))
        };
        if pair.baseline.as_ref().is_none_or(|(_, is_derived)| *is_derived)
            && pair.current.as_ref().is_none_or(is_left_out)
        {
            continue;
        }
        let pair = pair.map(|it| it.map(|(function, _)| function));
        let is_public =
            Sides::each(|side| pair[side].as_ref().is_some_and(|it| both[side].is_public(it)));
        // A method that one `impl` leaves to its trait is there all the same.
        let is_inherited = |function: &Function, side: Side| matches!(&function.owner, Owner::TraitImpl { on, of } if impls[side.other()].contains(&names.of_impl(of, on, &function.generics, side)));
        let (mut baseline, mut current, mismatch) = match (pair.baseline, pair.current) {
            (Some(old), Some(new)) => {
                let is_same =
                    names.signature(&old, Side::Baseline) == names.signature(&new, Side::Current);
                let mismatch = match is_public {
                    Sides { baseline: false, current: true } => Some(Mismatch::Added),
                    Sides { baseline: true, current: false } => Some(Mismatch::Removed),
                    _ => (!is_same).then_some(Mismatch::OtherSignature),
                };
                (old, new, mismatch)
            }
            (Some(old), None) => {
                let mismatch = (!is_inherited(&old, Side::Baseline)).then_some(Mismatch::Removed);
                (old.clone(), renamed(old, &names), mismatch)
            }
            (None, Some(new)) => {
                let mismatch = (!is_inherited(&new, Side::Current)).then_some(Mismatch::Added);
                (new.clone(), new, mismatch)
            }
            (None, None) => continue,
        };
        if let Some(mismatch) = mismatch {
            let label = match mismatch {
                Mismatch::Removed => both.baseline.label_of(&baseline),
                _ => both.current.label_of(&current),
            };
            let is_public = is_public.baseline || is_public.current;
            unmatched.insert(
                FunctionIndex(functions.current.len()),
                Unmatched { mismatch, label, is_public },
            );
            (baseline.visibility, current.visibility) = (absent(), absent());
        } else if let (Owner::Free(old) | Owner::Trait(old), Owner::Free(new) | Owner::Trait(new)) =
            (&baseline.owner, &mut current.owner)
        {
            shared_api::share_path(new, Some(old));
        }
        functions.baseline.push(baseline);
        functions.current.push(current);
    }
    shared_api::keep_what_both_have(sides.current, sides.baseline, &names);
    for side in [Side::Baseline, Side::Current] {
        sides[side].functions = std::mem::take(&mut functions[side]);
        sides[side].is_compared = true;
        sides[side].index = Index::of(sides[side]);
    }
    unmatched
}

/// The positions of each function in the two lists. Those of the current version keep their order.
fn pairs(
    listed: &Sides<Vec<Option<Listed>>>,
    catalogues: Sides<&Catalogue>,
    names: &Renamings,
) -> Vec<Sides<Option<usize>>> {
    // The surest key comes first. The last also finds a method whose `impl` has other parameters.
    let keys = |function: &Function, side: Side| -> [Option<String>; 3] {
        let name = &function.name;
        let loose = |on: &Type| names.of_type(on.peeled(), side);
        match &function.owner {
            Owner::Free(item) | Owner::Trait(item) => {
                let public = item.public_path.as_ref().map(|path| format!("{path} {name}"));
                let is_free = matches!(function.owner, Owner::Free(_))
                    && catalogues[side].is_public(function);
                [public, Some(format!("{} {name}", item.path)), is_free.then(|| name.clone())]
            }
            Owner::Inherent(on) => {
                let exact = names.spelled(on, &function.generics, side);
                [Some(format!("{exact} {name}")), None, Some(format!("{} {name}", loose(on)))]
            }
            Owner::TraitImpl { on, of } => {
                let exact = names.of_impl(of, on, &function.generics, side);
                let plain = of.arguments.is_empty().then(|| format!("{} {of} {name}", loose(on)));
                [Some(format!("{exact} {name}")), None, plain]
            }
        }
    };
    let keys = Sides::each(|side| {
        Vec::from_iter(listed[side].iter().flatten().map(|it| keys(&it.0, side)))
    });
    let mut pairs = Vec::from_iter(
        (0..keys.current.len()).map(|at| Sides { baseline: None, current: Some(at) }),
    );
    let mut left = BTreeSet::from_iter(0..keys.baseline.len());
    for round in 0..3 {
        let mut offers = BTreeMap::<_, VecDeque<_>>::new();
        left.iter()
            .for_each(|&at| offers.entry(&keys.baseline[at][round]).or_default().push_back(at));
        for (pair, keys) in pairs.iter_mut().zip(&keys.current) {
            if pair.baseline.is_none() && keys[round].is_some() {
                pair.baseline = offers.get_mut(&keys[round]).and_then(VecDeque::pop_front);
                if let Some(at) = pair.baseline {
                    left.remove(&at);
                }
            }
        }
    }
    pairs.extend(left.into_iter().map(|at| Sides { baseline: Some(at), current: None }));
    pairs
}

/// A function of the baseline, with the names that its types have now.
fn renamed(mut function: Function, names: &Renamings) -> Function {
    let owner = match &mut function.owner {
        Owner::Inherent(on) => vec![on],
        Owner::TraitImpl { on, of } => {
            of.name = names.current(&of.name).into();
            of.types_mut().chain([on]).collect()
        }
        _ => Vec::new(),
    };
    let parameters = function.parameters.iter_mut().map(|it| &mut it.ty);
    for ty in parameters.chain([&mut function.output]).chain(owner) {
        *ty = ty.map(&mut |part| match part {
            Type::Named { name, arguments } => {
                Type::Named { name: names.current(&name).into(), arguments }
            }
            other => other,
        });
    }
    function
}
