//! Finds the type that a name means, and says what it lacks to be explored.

use anyhow::Result;

use super::contents;
use crate::analysis::{Catalogue, TypeDefinition};
use crate::error::Exit;
use crate::model::{Function, FunctionIndex, Owner, Type};
use crate::plan::TestPlan;
use crate::plan::select::{Candidate, Reason, Selections};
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
    let clones_it = |function: &Function| contents::implements(function, "Clone", own, catalogue);
    let depth = depth.checked_sub(1).filter(|_| !catalogue.functions.iter().any(clones_it))?;
    let is_shared = |ty: &Type| {
        contents::is_shared_cell(ty, catalogue)
            || catalogue
                .definition(ty)
                .is_some_and(|it| shared_cell(it, catalogue, depth).is_some())
    };
    let mut fields = own.variants.iter().flat_map(|variant| &variant.fields);
    fields.find(|field| field.ty.any(is_shared)).map(|field| field.name.clone())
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
    let lacking = lacking_traits(own).join(", ");
    let functions = &crates[unit].catalogue.functions;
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
    }
    let is_about_it = |at: &usize| {
        let Function { parameters, output, .. } = &functions[*at];
        parameters.iter().map(|one| &one.ty).chain([output]).any(|ty| ty.names().contains(name))
    };
    let mut selected = vec![Vec::new(); crates.len()];
    selected[unit].extend(
        (0..functions.len()).filter(is_about_it).map(|at| (FunctionIndex(at), Reason::Marked)),
    );
    if selected[unit].is_empty() {
        return refuse("no function takes or gives it", "add a method that changes it");
    }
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
    plan: &TestPlan,
    catalogue: &Catalogue,
) -> Result<()> {
    let (lack, help) = match (has_makers, has_steps) {
        (true, true) => return Ok(()),
        (false, _) => ("constructor", "give it a public `new`, or implement `Default`"),
        (_, false) => (
            "method that changes it and",
            "make one public, and see that sbst.toml does not exclude it",
        ),
    };
    let reasons = plan
        .skipped
        .iter()
        .map(|(at, reason)| format!("\n  `{}`: {reason}", catalogue.functions[at.0].name));
    let message = format!(
        "`{name}` cannot be explored: it has no {lack} that a test can call{}",
        reasons.collect::<String>()
    );
    Err(Exit::Usage.because(message, help))
}
