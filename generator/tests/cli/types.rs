//! The crate's own types, methods, traits and generics.

use crate::project::Project;

#[test]
fn values_are_built_only_in_ways_that_a_test_may_use() {
    let project = Project::library(include_str!("subjects/types.rs"));
    let run = project.generate("--all --evaluations 400000").covers_everything();
    // A `Tank` that bypassed its constructor would divide by zero.
    assert_eq!(run.findings(), [""; 0]);
    insta::assert_snapshot!(project.generated());
    project.cargo_test("");
}

#[test]
fn traits_are_called_in_their_own_syntax_and_generics_get_types() {
    let project = Project::library(include_str!("subjects/traits.rs"));
    project.generate("--all --evaluations 400000").covers_everything();
    insta::assert_snapshot!(project.generated());
    project.cargo_test("");
}

#[test]
fn what_rustc_rejects_or_nothing_can_build_costs_only_that_function() {
    let project = Project::library(
        "pub struct Never(u8);
         impl Never { pub fn get(&self) -> u8 { self.0 } }
         pub fn shown<T: std::fmt::Pointer>(value: T) -> String { format!(\"{value:p}\") }
         pub struct Two(u8);
         impl Two {
             pub fn wrong<T: std::fmt::Pointer>(_: T) -> Self { Self(0) }
             pub fn right(n: u8) -> Self { Self(n) }
             pub fn is_big(&self) -> bool { self.0 > 200 }
         }",
    );
    let run = project
        .generate("--all")
        .says("cannot build a `Never` for `self`")
        .says("a call of it does not compile");
    assert_eq!(run.incomplete(), ["Never::get", "shown", "Two::wrong"]);
    project.cargo_test("");
}
