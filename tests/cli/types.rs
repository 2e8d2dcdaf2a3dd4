//! The crate's own types, methods, traits and generics.

use crate::project::{MANIFEST, Project};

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
fn an_operand_that_picks_one_of_several_impls_states_its_type() {
    let project = Project::library(
        "pub struct Metres(i64);
         impl Metres {
             pub fn new(n: i8) -> Self { Self(n.into()) }
             pub fn get(&self) -> i64 { self.0 }
         }
         impl std::ops::Mul<i32> for Metres {
             type Output = Self;
             fn mul(self, by: i32) -> Self { Self(if by == 7 { 0 } else { self.0 }) }
         }
         impl std::ops::Mul<u8> for Metres {
             type Output = Self;
             fn mul(self, by: u8) -> Self { Self(self.0 * i64::from(by)) }
         }",
    );
    project.generate("--all --evaluations 20000").covers_everything();
    assert!(project.generated().contains("7i32"), "{}", project.generated());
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

#[test]
fn a_type_from_a_renamed_sibling_is_built_through_its_public_api() {
    let manifest =
        format!("{MANIFEST}[dependencies]\ncash = {{ package = \"money\", path = \"money\" }}\n");
    let money = "pub struct Cents(u32); impl Cents { pub fn new(n: u32) -> Self { Self(n) } pub fn get(&self) -> u32 { self.0 } }";
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", "pub fn ships_free(total: cash::Cents) -> bool { total.get() >= 5000 }"),
        ("money/Cargo.toml", "[package]\nname = \"money\"\nedition = \"2021\"\n"),
        ("money/src/lib.rs", money),
    ]);
    project.generate("--all").covers_everything();
    assert!(project.generated().contains("assert!(ships_free(Cents::new(5000)));"));
    assert_eq!(project.cargo_test(""), 2);
}

#[test]
fn readers_and_writers_fail_and_each_implementor_gets_a_turn() {
    let project = Project::library(include_str!("subjects/streams.rs"));
    project.generate("--all --evaluations 200000").covers_everything();
    insta::assert_snapshot!(project.generated());
    project.cargo_test("");
}

#[test]
fn a_dependency_outside_the_workspace_supplies_types_and_implementors() {
    let manifest =
        format!("{MANIFEST}exclude = [\"dice\", \"base\"]\n[dependencies]\ndice.path = \"dice\"\n");
    let base = "pub trait Source { fn next(&mut self) -> u8; }
        pub trait Seeded { fn seeded(seed: u8) -> Self; }";
    let dice = "pub use base::{Seeded, Source}; pub struct Loaded(u8);
        impl Seeded for Loaded { fn seeded(seed: u8) -> Self { Self(seed) } }
        impl Source for Loaded { fn next(&mut self) -> u8 { self.0 } }";
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", "pub fn wins(mut die: impl dice::Source) -> bool { die.next() == 6 }"),
        (
            "dice/Cargo.toml",
            "[package]\nname = \"dice\"\nedition = \"2021\"\n[dependencies]\nbase.path = \"../base\"\n",
        ),
        ("dice/src/lib.rs", dice),
        ("base/Cargo.toml", "[package]\nname = \"base\"\nedition = \"2021\"\n"),
        ("base/src/lib.rs", base),
    ]);
    project.generate("--all").covers_everything();
    assert!(project.generated().contains("seeded(6)"), "{}", project.generated());
    assert_eq!(project.cargo_test(""), 1);
}

#[test]
fn a_container_gets_its_hasher_its_entries_its_slices_and_its_items() {
    let project = Project::library(include_str!("subjects/containers.rs"));
    project.generate("--all --evaluations 400000").covers_everything();
    project.cargo_test("");
}

#[test]
fn adaptors_returned_closures_and_default_type_arguments_are_followed() {
    let project = Project::library(
        "pub struct Kept<I, F>(I, F);
         pub fn keep<I: IntoIterator, F: FnMut(&I::Item) -> bool>(items: I, test: F) -> Kept<I::IntoIter, F> { Kept(items.into_iter(), test) }
         impl<I: Iterator, F: FnMut(&I::Item) -> bool> Kept<I, F> {
             pub fn first(&mut self) -> u8 { match self.0.next() { Some(item) if (self.1)(&item) => 2, Some(_) => 1, None => 0 } }
         }
         pub fn above(least: u8) -> impl Fn(u8) -> bool { move |n| n > least }
         pub trait Rule<T> { fn limit(&self) -> T; fn allows(&self, n: T) -> bool where T: PartialEq { n == self.limit() } }
         struct Limit(u8);
         impl Rule<u8> for Limit { fn limit(&self) -> u8 { if self.0 == 77 { 0 } else { self.0 } } }
         pub fn within(n: u8) -> impl Rule<u8> { Limit(n) }
         pub enum Either<A, B = A> { Left(A), Right(B) }
         pub fn is_left(one: Either<u8>) -> bool { matches!(one, Either::Left(_)) }
         pub fn is_mark<const MARK: char>(c: char) -> bool { c == MARK }",
    );
    let targets = "--target first --target above --target within --target is_left --target is_mark";
    project.generate(&format!("{targets} --evaluations 20000")).covers_everything();
    let tests = project.generated();
    assert!(tests.contains("above(0)(1)") && tests.contains("within(77).allows("), "{tests}");
}

#[test]
fn a_maker_takes_the_implementor_that_comes_with_a_trait_which_is_passed_on() {
    let manifest = |name: &str, needs: &str| {
        format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{needs}\n")
    };
    let dice = "pub use dice_core::Roll;
        pub struct Loaded(pub u8);
        impl Roll for Loaded { fn roll(&mut self) -> u8 { self.0 } }";
    let game = "pub struct Game(u8);
        impl Game {
            pub fn new<R: dice::Roll>(die: &mut R) -> Self { Self(die.roll()) }
            pub fn is_won(&self) -> bool { self.0 == 6 }
        }";
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest("game", "dice.path = \"dice\"")),
        ("src/lib.rs", game),
        ("dice/Cargo.toml", &manifest("dice", "dice_core.path = \"../dice_core\"")),
        ("dice/src/lib.rs", dice),
        ("dice_core/Cargo.toml", &manifest("dice_core", "")),
        ("dice_core/src/lib.rs", "pub trait Roll { fn roll(&mut self) -> u8; }"),
    ]);
    assert_eq!(project.generate("--all").target("Game::is_won")["covered"], 2);
}

#[test]
fn a_type_that_only_an_alias_can_name_is_built_through_that() {
    let project = Project::library(
        "mod hidden { pub struct Owned<const N: usize>; }
         pub struct Inner<S>(u8, core::marker::PhantomData<S>);
         pub type Stack<const N: usize> = Inner<hidden::Owned<N>>;
         impl<const N: usize> Stack<N> {
             pub fn with_len(len: u8) -> Self { Self(len, core::marker::PhantomData) }
             pub fn is_full(&self) -> bool { usize::from(self.0) == N }
         }",
    );
    project.generate("--all --no-mutants").covers_everything();
    assert!(project.generated().contains("Stack::<4>::with_len("), "{}", project.generated());
}
