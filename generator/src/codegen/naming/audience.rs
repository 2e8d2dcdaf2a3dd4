//! Whether a condition is in words that the function's caller would know.

use crate::model::Target;

/// A shorter name of a local variable, such as `i` or `ch`, says nothing.
const SHORTEST_LOCAL: usize = 3;

pub fn knows(target: &Target, condition: &str) -> bool {
    let is_known = |(name, is_called): (&str, bool)| match is_called {
        true => {
            let is_helper = target.module.is_none() && target.inventory.helpers.contains(name);
            !is_helper && !name.starts_with('_')
        }
        false => {
            name.len() >= SHORTEST_LOCAL
                || ["in", "as", "_"].contains(&name)
                || !name.starts_with(char::is_lowercase)
                || target.function.parameter_names().any(|it| it == name)
        }
    };
    names(condition).into_iter().all(is_known)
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
