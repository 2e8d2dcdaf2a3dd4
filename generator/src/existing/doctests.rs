//! Makes the examples of the documentation the tests of one program.

use std::ops::Range;

use anyhow::Result;

use crate::analysis::{Example, tokens};
use crate::project::{self, Diagnostic, Invocation, Unit};

const NAME: &str = "sbst_doctests";

/// The examples that `cargo test` runs.
pub struct Doctests<T> {
    pub program: Invocation,
    /// The text of the program and what came of compiling it, unless no example compiles.
    pub built: Option<(String, T)>,
    /// How many examples do not compile here.
    pub broken: usize,
    /// The item that each example in the program documents.
    items: Vec<String>,
}

impl<T> Doctests<T> {
    /// Leaves examples out until the rest compile. `like` is a program of tests, whose dependencies they may use.
    pub fn compile(
        unit: &Unit,
        examples: &[Example],
        like: Option<&Invocation>,
        mut compile: impl FnMut(&Invocation, String) -> Result<Result<T, Vec<Diagnostic>>>,
    ) -> Result<Self> {
        let is_run = |it: &&Example| it.is_run && unit.target.doctest && unit.rlib().is_some();
        let mut left = Vec::from_iter(examples.iter().filter(is_run));
        let count = left.len();
        left.retain(|it| tokens(&it.code).is_some());
        let root = project::api_index(unit).with_file_name(format!("{NAME}.rs"));
        let mut program = like.unwrap_or(&unit.invocation).for_crate(NAME, &root);
        unit.rlib().iter().for_each(|library| program.link(&unit.crate_name(), library));
        for _ in 0..project::ROUNDS_OF_ERRORS {
            if left.is_empty() {
                break;
            }
            let (text, extents) = as_tests(&left, &unit.crate_name());
            let errors = match compile(&program, text.clone())? {
                Err(errors) => errors,
                Ok(built) => {
                    let items = left.iter().map(|it| it.item.clone()).collect();
                    return Ok(Self {
                        program,
                        built: Some((text, built)),
                        broken: count - left.len(),
                        items,
                    });
                }
            };
            let places = Vec::from_iter(
                errors.iter().flat_map(|it| &it.places).filter(|it| it.file == root),
            );
            let mut extents = extents.iter();
            left.retain(|_| {
                extents
                    .next()
                    .is_some_and(|own| places.iter().all(|it| !own.contains(&it.bytes.start)))
            });
        }
        Ok(Self { program, built: None, broken: count, items: Vec::new() })
    }

    /// What to call the test with this path in a report.
    pub fn name_of(&self, path: &str) -> String {
        let number = path.trim_matches(|it: char| !it.is_numeric()).parse::<usize>();
        let item = number.ok().and_then(|at| self.items.get(at));
        item.map_or(path.into(), |item| format!("the example of `{item}`"))
    }
}

/// The text of the program, and the place of each example in it. They are wrapped as the rustdoc book says.
fn as_tests(examples: &[&Example], crate_name: &str) -> (String, Vec<Range<usize>>) {
    let mut text = format!("#![allow(warnings)]\n#[macro_use]\nextern crate {crate_name};\n");
    let mut extents = Vec::new();
    for (at, example) in examples.iter().enumerate() {
        let is_for_the_root = |line: &&str| {
            let line = line.trim_start();
            line.starts_with("#![")
                || line.starts_with("#[macro_use]")
                || line.starts_with("extern crate")
        };
        let code =
            Vec::from_iter(example.code.lines().filter(|it| !is_for_the_root(it))).join("\n");
        let result = match code.trim_end().ends_with("(())") {
            true => "-> ::std::result::Result<(), impl ::std::fmt::Debug>",
            false => "",
        };
        let items = if code.contains("fn main(") {
            code
        } else {
            format!("fn main() {result} {{\n{code}\n}}")
        };
        let start = text.len();
        text += &format!(
            "mod example_{at} {{\n{items}\n#[test]\nfn run() -> impl ::std::process::Termination {{ main() }}\n}}\n"
        );
        extents.push(start..text.len());
    }
    (text, extents)
}
