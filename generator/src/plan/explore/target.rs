//! Finds the type that a name means, and says what it lacks to be explored.

use anyhow::Result;

use crate::catalogue::{Catalogue, Function, Owner, Parameter, TraitBound, Type, TypeDefinition};
use crate::error::Exit;
use crate::plan::instantiate::Bindings;
use crate::plan::select::Selections;
use crate::plan::{Agenda, Candidate, FunctionIndex, Reason};
use crate::util;

const MOST_SUGGESTIONS: usize = 5;
/// Fields of fields are followed this far.
const DEEPEST: usize = 4;

/// The name of the type that a `&mut self` method belongs to.
pub(super) fn changed_by(function: &Function) -> Option<&str> {
    let receiver = function.parameters.first().filter(|first| first.name == "self")?;
    let is_drop = matches!(&function.owner, Owner::TraitImpl { of, .. } if matches!(of.standard(), Some("Drop" | "Clone")));
    match &receiver.ty {
        Type::Reference { to, mutable: true, .. } if !is_drop => match &**to {
            Type::Named { name, .. } => Some(name),
            _ => None,
        },
        _ => None,
    }
}

fn lacking_traits(own: &TypeDefinition) -> Vec<&'static str> {
    let lacks = |wanted: &&str| own.traits.iter().all(|name| name != wanted);
    ["Clone", "PartialEq", "Eq", "Hash"].into_iter().filter(lacks).collect()
}

/// A field in which a derived `Clone` leaves something mutable shared.
fn shared_cell(own: &TypeDefinition, catalogue: &Catalogue, depth: usize) -> Option<String> {
    let is_own = |ty: &Type| catalogue.definition(ty).is_some_and(|other| std::ptr::eq(other, own));
    let clones_it = |function: &Function| matches!(&function.owner, Owner::TraitImpl { on, of } if of.standard() == Some("Clone") && is_own(on));
    let depth = depth.checked_sub(1).filter(|_| !catalogue.functions.iter().any(clones_it))?;
    let is_shared = |ty: &Type| match (ty, ty.standard(), catalogue.definition(ty)) {
        (Type::Reference { .. }, ..) | (_, Some(("Rc" | "Arc", _)), _) => {
            has_cell(ty, catalogue, depth)
        }
        (.., inner) => inner.is_some_and(|inner| shared_cell(inner, catalogue, depth).is_some()),
    };
    let mut fields = own.variants.iter().flat_map(|variant| &variant.fields);
    fields.find(|field| field.ty.any(is_shared)).map(|field| field.name.clone())
}

fn has_cell(ty: &Type, catalogue: &Catalogue, depth: usize) -> bool {
    ty.any(|part| match (part.standard(), catalogue.definition(part)) {
        (Some((name, _)), _) => {
            name.ends_with("Cell")
                || name.starts_with("Atomic")
                || ["Mutex", "RwLock"].contains(&name)
        }
        (_, own) => {
            let mut fields =
                own.into_iter().flat_map(|own| &own.variants).flat_map(|variant| &variant.fields);
            depth > 0 && fields.any(|field| has_cell(&field.ty, catalogue, depth - 1))
        }
    })
}

/// Whether a function is a `&mut self` method that the type gets from one of the crate's traits.
pub(super) fn is_provided(function: &Function, ty: &Type, catalogue: &Catalogue) -> bool {
    let Owner::Trait(item) = &function.owner else { return false };
    let is_it = |on: &Type, of: &TraitBound| {
        matches!(on, Type::Named { .. })
            && Bindings::fits(on, ty)
            && catalogue.traits.get(&of.name).is_some_and(|known| known.path == item.path)
    };
    let overrides = |other: &Function| {
        other.name == function.name
            && matches!(&other.owner, Owner::TraitImpl { on, of } if is_it(on, of))
    };
    function.parameters.first().is_some_and(|first| {
        first.name == "self" && matches!(first.ty, Type::Reference { mutable: true, .. })
    }) && catalogue.impls.iter().any(|block| is_it(&block.on, &block.of))
        && !catalogue.functions.iter().any(overrides)
}

/// Whether a function gives one state for another, or changes one, without being a `&mut self` method.
pub(super) fn changes_otherwise(function: &Function, ty: &Type) -> bool {
    let is_it = |part: &Type| matches!(part, Type::Named { .. }) && Bindings::fits(part, ty);
    let changes = |parameter: &Parameter| match &parameter.ty {
        Type::Reference { to, mutable: true, .. } => is_it(to) && parameter.name != "self",
        other => is_it(other.peeled()) && function.output.any(is_it),
    };
    changed_by(function).is_none()
        && !matches!(function.owner, Owner::TraitImpl { .. })
        && function.parameters.iter().any(changes)
}

/// The path of the type that a function changes, if that type could be explored.
pub fn explorable(function: &Function, catalogue: &Catalogue) -> Option<String> {
    let own = catalogue.types.get(changed_by(function)?)?;
    (lacking_traits(own).is_empty() && own.lifetimes == 0).then(|| own.item.path.to_string())
}

/// The name that the catalogue has for the type, and for each crate the functions that make or change it.
pub fn select_type(target: &str, crates: &[Candidate]) -> Result<(String, Selections)> {
    let (unit, name, own) = find(&target.replace("r#", ""), crates)?;
    let refuse = |reason: &str, help: &str| {
        Err(Exit::Usage.because(format!("`{}` cannot be explored: {reason}", own.item.path), help))
    };
    let (lacking, functions) = (lacking_traits(own).join(", "), &crates[unit].catalogue.functions);
    if !lacking.is_empty() {
        return refuse(
            &format!("it lacks {lacking}"),
            &format!("add `#[derive({lacking})]`, so that its states can be copied and compared"),
        );
    } else if own.lifetimes > 0 {
        return refuse(
            "it borrows, and a state has to own what it holds",
            "use `sbst generate` for it",
        );
    } else if let Some(field) = shared_cell(own, crates[unit].catalogue, DEEPEST) {
        return refuse(
            &format!("its clones share `{field}`, so a call on one state would change others"),
            "implement `Clone` so that it copies what that field points to",
        );
    } else if functions.iter().all(|function| changed_by(function) != Some(name)) {
        return refuse(
            "it has no `&mut self` method, so it has no transitions",
            "add one that calls the methods which take `self`, or use `sbst generate`",
        );
    }
    let is_about_it = |at: &usize| {
        changed_by(&functions[*at]) == Some(name) || functions[*at].output.names().contains(name)
    };
    let mut selected = vec![Vec::new(); crates.len()];
    selected[unit].extend(
        (0..functions.len()).filter(is_about_it).map(|at| (FunctionIndex(at), Reason::Marked)),
    );
    Ok((name.clone(), selected))
}

/// A whole path wins over the same name at the end of a longer one.
fn find<'a>(
    target: &str,
    crates: &[Candidate<'a>],
) -> Result<(usize, &'a String, &'a TypeDefinition)> {
    let each = crates.iter().enumerate();
    let types: Vec<_> = each
        .flat_map(|(unit, one)| {
            one.catalogue.types.iter().map(move |(name, own)| (unit, name, own))
        })
        .collect();
    let whole = |&(unit, _, own): &(usize, _, &TypeDefinition)| {
        format!("{}::{}", crates[unit].name, own.item.path)
    };
    let matching = |test: &dyn Fn(&str) -> bool| {
        let is_it = |(unit, _, own): &&(usize, _, &TypeDefinition)| {
            let mut paths = own.item.public_path.iter().chain([&own.item.path]);
            paths.any(|path| {
                ["", "crate::", &format!("{}::", crates[*unit].name)]
                    .iter()
                    .any(|root| test(&format!("{root}{path}")))
            })
        };
        types.iter().filter(is_it).copied().collect::<Vec<_>>()
    };
    let found = Some(matching(&|path| path == target)).filter(|found| !found.is_empty());
    match found.unwrap_or_else(|| matching(&|path| path.ends_with(&format!("::{target}"))))[..] {
        [only] => Ok(only),
        [] => {
            let paths: Vec<_> = types.iter().map(|(.., own)| own.item.path.to_string()).collect();
            let mut nearest = util::nearest_first(target, paths.iter().map(String::as_str));
            nearest.truncate(MOST_SUGGESTIONS);
            let help = match nearest.is_empty() {
                true => "there are none in this build; is it behind a feature?".into(),
                false => format!("the nearest names are: {}", nearest.join(", ")),
            };
            Err(Exit::Usage.because(format!("no struct or enum is called `{target}`"), help))
        }
        ref several => {
            let paths: Vec<_> = several.iter().map(whole).collect();
            Err(Exit::Usage.because(
                format!("`{target}` is ambiguous"),
                format!("give one of these: {}", paths.join(", ")),
            ))
        }
    }
}

pub(super) fn require_calls(
    name: &str,
    has_makers: bool,
    has_steps: bool,
    agenda: &Agenda,
    catalogue: &Catalogue,
) -> Result<()> {
    let (lack, help) = match (has_makers, has_steps) {
        (true, true) => return Ok(()),
        (false, _) => ("constructor", "give it a public `new`, or implement `Default`"),
        (_, false) => {
            ("`&mut self` method", "make one public, and see that sbst.toml does not exclude it")
        }
    };
    let reasons = agenda
        .skipped
        .iter()
        .map(|(at, reason)| format!("\n  `{}`: {reason}", catalogue.functions[at.0].name));
    let message = format!(
        "`{name}` cannot be explored: it has no {lack} that a test can call{}",
        reasons.collect::<String>()
    );
    Err(Exit::Usage.because(message, help))
}
