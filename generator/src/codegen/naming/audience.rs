//! Whether a condition is in words that the function's caller would know.

use crate::model::{Target, Type};

const KEYWORDS: [&str; 11] =
    ["_", "as", "false", "for", "if", "in", "let", "match", "mut", "self", "true"];
/// A shorter name of a local variable, such as `i` or `ch`, says nothing.
const SHORTEST_LOCAL: usize = 3;

/// A local variable, a private field or a constant is known only if the documentation speaks of it.
pub fn knows(target: &Target, condition: &str) -> bool {
    let Target { function, inventory, .. } = target;
    let is_inside = target.module.is_some();
    let is_documented = |name: &str| {
        let mut words = function.docs.split(|it: char| !it.is_alphanumeric() && it != '_');
        name.len() >= SHORTEST_LOCAL && (is_inside || words.any(|word| word == name))
    };
    // A condition on a number or a text that has changed says nothing of the argument.
    let rebound = target.entry.probes.first().and_then(|own| inventory.rebound.get(own));
    let is_a_parameter = |name: &str| function.parameter_names().any(|it| it == name);
    let is_plain =
        |ty: &Type| !matches!(ty.peeled(), Type::Named { .. } | Type::Parameter(_) | Type::Impl(_));
    let has_changed = |name: &str| {
        function.parameters.iter().any(|it| it.name == name && is_plain(&it.ty))
            && rebound.is_some_and(|it| it.contains(name))
    };
    let is_known = |(name, is_called): (&str, bool)| match is_called {
        true => (is_inside || !inventory.helpers.contains(name)) && !name.starts_with('_'),
        false if has_changed(name) => false,
        false if name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase) => {
            condition.contains(&format!("::{name}")) || is_documented(&name.to_lowercase())
        }
        false => {
            KEYWORDS.contains(&name)
                || !name.starts_with(char::is_lowercase)
                || is_a_parameter(name)
                || (inventory.members.contains(name) && condition.contains(&format!(".{name}")))
                || is_documented(name)
        }
    };
    let is_of_a_position =
        condition.split("self.").skip(1).any(|it| it.starts_with(char::is_numeric));
    !is_of_a_position && names(condition).into_iter().all(is_known)
}

/// The names in some code, each with whether it is called. Those of types are left out.
fn names(code: &str) -> Vec<(&str, bool)> {
    let is_in_a_name = |it: char| it.is_alphanumeric() || it == '_';
    let mut names = Vec::new();
    for outside in code.split(['"', '\'']).step_by(2) {
        for piece in outside.split_inclusive(|it| !is_in_a_name(it)) {
            let name = piece.trim_end_matches(|it| !is_in_a_name(it));
            let is_a_type = name.starts_with(['i', 'u']) && name[1..].parse::<u8>().is_ok();
            // `b'-'` is a literal.
            let is_a_prefix = name == "b" && piece == name && outside.len() < code.len();
            if !name.is_empty() && !is_a_type && !is_a_prefix {
                names.push((name, piece.ends_with('(')));
            }
        }
    }
    names
}

#[test]
fn a_literal_has_no_names_in_it() {
    assert_eq!(
        names("is_mark(c, b'x', \"so\") as u8"),
        [("is_mark", true), ("c", false), ("as", false)]
    );
}
