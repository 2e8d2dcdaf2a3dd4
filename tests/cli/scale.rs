//! Crates whose types multiply, or whose harness would repeat itself.

use crate::project::{Project, files_under};

/// The text of the crate's copy with probes, as the last run compiled it.
fn probed_text(project: &Project) -> String {
    let units = project.path("target/sbst").read_dir().unwrap();
    let copies = units.map(|unit| unit.unwrap().path().join("shadow")).filter(|copy| copy.exists());
    copies.flat_map(|copy| files_under(&copy).into_values()).collect()
}

#[test]
fn planning_ends_where_each_choice_of_a_type_needs_many_more() {
    let tuples: String = (1..=12)
        .map(|len| {
            let names: Vec<_> = (0..len).map(|at| format!("T{at}")).collect();
            let bounds = names.join(": Parser + Named, ");
            let tuple = names.join(", ");
            format!(
                "impl<{bounds}: Parser + Named> Parser for ({tuple},) {{}} unsafe impl<{bounds}: Parser + Named> Named for ({tuple},) {{}}\n"
            )
        })
        .collect();
    // An `unsafe` trait gets no double.
    let project = Project::library(&format!(
        "pub trait Parser {{}} pub unsafe trait Named {{}} {tuples}
         pub fn parse<P: Parser + Named>(_: P) {{}}
         pub fn is_big(n: u8) -> bool {{ n > 9 }}"
    ));
    let run =
        project.generate("--all --evaluations 2000").says("sbst knows no `impl Parser + Named`");
    assert_eq!(run.incomplete(), ["parse"]);
}

#[test]
fn a_method_that_lends_any_type_is_no_way_to_make_one() {
    let getters: String = (0..30)
        .map(|at| format!("pub fn get{at}(&self, _: &Slice<V, K>) -> Option<&V> {{ self.0.first().map(|(_, value)| value) }}\n"))
        .collect();
    let project = Project::library(&format!(
        "pub struct Slice<K, V>(Vec<(K, V)>);
         impl<K, V> Slice<K, V> {{ {getters} }}
         pub fn is_big(n: u8) -> bool {{ n > 9 }}"
    ));
    let run =
        project.generate("--all --evaluations 2000").says("sbst cannot build a `Slice<i32, i32>`");
    assert_eq!(run.target("is_big")["covered"], 2);
}

#[test]
fn results_of_one_type_share_an_observer_and_keep_their_assertions() {
    let makers: String = (1..=5)
        .map(|at| {
            format!("pub fn times{at}(n: u8) -> Total {{ Total(u32::from(n) * {at} + {at}) }}\n")
        })
        .collect();
    let project = Project::library(&format!(
        "pub struct Total(u32);
         impl Total {{
             pub fn get(&self) -> u32 {{ self.0 }}
             pub fn is_even(&self) -> bool {{ self.0 % 2 == 0 }}
             pub fn double(&mut self) {{ self.0 = self.0.wrapping_mul(2) }}
         }}
         {makers}"
    ));
    project.generate("--all --evaluations 5000").covers_everything();
    assert_eq!(probed_text(&project).matches("__v.is_even()").count(), 1);
    for file in ["crate_root", "total"] {
        let tests = project.read(&format!("tests/sbst_generated/{file}.rs"));
        assert!(tests.contains(".get(), "), "{tests}");
    }
}

#[test]
fn a_shared_observer_that_does_not_compile_costs_no_call() {
    let project = Project::library(
        "#[derive(Debug)] pub struct Boxed<T>(T);
         pub trait Sealed {}
         impl<T: Sealed> Boxed<T> { pub fn first(&self) -> u8 { 1 } pub fn second(&self) -> u8 { 2 } }
         pub fn wrap(n: u8) -> Boxed<u8> { Boxed(if n > 9 { 1 } else { 0 }) }",
    );
    project.generate("--target wrap --evaluations 2000").covers_everything();
    assert!(project.generated().contains("Boxed(1)"), "{}", project.generated());
}

#[test]
fn a_box_of_a_trait_object_does_not_stand_for_its_own_contents() {
    let project = Project::library(
        "pub trait Rule { fn limit(&self) -> u8; }
         impl Rule for Box<dyn Rule> { fn limit(&self) -> u8 { (**self).limit() } }
         pub struct Nine;
         impl Rule for Nine { fn limit(&self) -> u8 { 9 } }
         pub fn allows(rule: Box<dyn Rule>, n: u8) -> bool { n <= rule.limit() }",
    );
    project.generate("--target allows --evaluations 2000").covers_everything();
    assert!(project.generated().contains("Nine"), "{}", project.generated());
}

#[test]
fn a_macro_is_tested_on_its_short_tuples_alone() {
    let project = Project::library(
        "pub trait Total { fn is_large(&self) -> bool; }
         macro_rules! total { ($($field:ty),*) => { impl Total for ($($field,)*) { fn is_large(&self) -> bool { self.0 > 9 } } } }
         total!(u8, u8); total!(u8, u8, u8, u8, u8);",
    );
    let run = project.generate("--all --evaluations 2000").says("tested on other types");
    assert_eq!(run.incomplete(), ["(u8, u8, u8, u8, u8)::is_large"]);
}

#[test]
fn a_trait_of_an_indirect_dependency_is_tried_with_a_number() {
    let project =
        Project::library("pub fn is_odd<T: outer::Whole>(n: T) -> bool { n.rest() == 1 }");
    project.edit(
        "Cargo.toml",
        "[workspace]",
        "[dependencies]\nouter.path = \"outer\"\n[workspace]",
    );
    let manifest =
        |name| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n");
    project.write("outer/Cargo.toml", &(manifest("outer") + "inner.path = \"../inner\""));
    project.write("outer/src/lib.rs", "pub use inner::Whole;");
    project.write("inner/Cargo.toml", &manifest("inner"));
    project.write(
        "inner/src/lib.rs",
        "pub trait Whole { fn rest(&self) -> i32; } impl Whole for i32 { fn rest(&self) -> i32 { self % 2 } }",
    );
    project.generate("--all --evaluations 2000").covers_everything();
}
