//! Which `cfg` predicates hold in a build.

use std::collections::BTreeSet;

use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};

use super::lexer::is;
use crate::model::{SYSTEMS, Systems};
use crate::project::Invocation;

/// The options that are set, as `rustc --print=cfg` spells them.
#[derive(Default)]
pub struct Cfg(BTreeSet<String>);

impl Cfg {
    pub fn of(invocation: &Invocation) -> Result<Self> {
        Ok(Self(invocation.cfgs()?.into_iter().collect()))
    }

    /// Whether a predicate holds in the build, or with `is_test` in the build of its unit tests.
    pub fn holds(&self, predicate: TokenStream, is_test: bool) -> bool {
        // An option that a macro supplies may hold.
        holds(predicate, &|option| match option {
            "test" => is_test,
            option => option.contains('$') || self.0.contains(option),
        })
    }
}

/// The systems on which a predicate has the same value as on this one, whatever the features are.
pub fn systems_that_agree(predicate: TokenStream) -> Systems {
    let on_each = SYSTEMS.each_ref().map(|system| {
        [false, true].map(|other| holds(predicate.clone(), &|it| system.has(it).unwrap_or(other)))
    });
    Systems::like_this_one(on_each)
}

fn holds(predicate: TokenStream, is_set: &dyn Fn(&str) -> bool) -> bool {
    !each(predicate, is_set).contains(&false)
}

fn each(list: TokenStream, is_set: &dyn Fn(&str) -> bool) -> Vec<bool> {
    let tokens: Vec<_> = list.into_iter().collect();
    let holds = |predicate: &[TokenTree]| match predicate {
        [operator, TokenTree::Group(inside)] => {
            let values = each(inside.stream(), is_set);
            match operator.to_string().as_str() {
                "all" => !values.contains(&false),
                "any" => values.contains(&true),
                _ => !values.contains(&true),
            }
        }
        _ => match predicate.iter().map(ToString::to_string).collect::<String>().as_str() {
            "true" => true,
            option => is_set(option),
        },
    };
    tokens.split(|token| is(token, ",")).filter(|one| !one.is_empty()).map(holds).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    #[test]
    fn a_test_is_kept_to_the_systems_that_agree_with_this_one() {
        let gates = |it: &str| systems_that_agree(it.parse().unwrap()).gates().join(", ");
        for (predicate, gate) in [
            ("any(unix, windows)", ""),
            ("not(target_arch = \"wasm32\")", ""),
            ("feature = \"std\"", ""),
            ("windows", "unix"),
            ("all(unix, not(feature = \"a\"))", "unix"),
            ("target_os = \"macos\"", "target_os = \"linux\""),
            ("target_arch = \"aarch64\"", "target_arch = \"x86_64\""),
            ("all(unix, target_arch = \"x86_64\")", "unix, target_arch = \"x86_64\""),
        ] {
            assert_eq!(gates(predicate), gate, "{predicate}");
        }
    }

    #[test]
    fn predicates_are_evaluated_as_rustc_does() {
        let cfg = Cfg(["unix", "feature=\"std\""].map(String::from).into());
        let holds = |predicate: &str, is_test| cfg.holds(predicate.parse().unwrap(), is_test);
        assert!(holds("all(unix, feature = \"std\", not(windows),)", false));
        assert!(holds("all()", false) && !holds("any()", false));
        assert!(holds("any(test, windows)", true) && !holds("any(test, windows)", false));
    }
}
