//! Which `cfg` predicates hold in a build.

use std::collections::BTreeSet;

use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};

use crate::analysis::syntax::is;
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
        self.each(predicate, is_test).iter().all(|&holds| holds)
    }

    fn each(&self, list: TokenStream, is_test: bool) -> Vec<bool> {
        let tokens: Vec<_> = list.into_iter().collect();
        let holds = |predicate: &[TokenTree]| match predicate {
            [operator, TokenTree::Group(inside)] => {
                let values = self.each(inside.stream(), is_test);
                match operator.to_string().as_str() {
                    "all" => !values.contains(&false),
                    "any" => values.contains(&true),
                    _ => !values.contains(&true),
                }
            }
            _ => match predicate.iter().map(ToString::to_string).collect::<String>().as_str() {
                "true" => true,
                "test" => is_test,
                // An option that a macro supplies may hold.
                option => option.contains('$') || self.0.contains(option),
            },
        };
        tokens.split(|token| is(token, ",")).filter(|one| !one.is_empty()).map(holds).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predicates_are_evaluated_as_rustc_does() {
        let cfg = Cfg(["unix", "feature=\"std\""].map(String::from).into());
        let holds = |predicate: &str, is_test| cfg.holds(predicate.parse().unwrap(), is_test);
        assert!(holds("all(unix, feature = \"std\", not(windows),)", false));
        assert!(holds("all()", false) && !holds("any()", false));
        assert!(holds("any(test, windows)", true) && !holds("any(test, windows)", false));
    }
}
