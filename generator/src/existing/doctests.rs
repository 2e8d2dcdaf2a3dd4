//! Runs the examples of the documentation with probes, as the tests of one program.

use std::ops::Range;

use anyhow::Result;

use super::trace::{TracedTest, Tracer};
use crate::analysis::{Example, tokens};
use crate::project::{self, Invocation};

const NAME: &str = "sbst_doctests";

impl Tracer<'_> {
    /// The examples that `cargo test` runs, and how many of them do not compile here. `like` is a
    /// program of tests, whose dependencies they may use.
    pub fn trace_doctests(
        &self,
        examples: &[Example],
        like: Option<&Invocation>,
    ) -> Result<(Vec<TracedTest>, usize)> {
        let unit = self.check.unit;
        let is_run = |it: &&Example| it.is_run && unit.target.doctest && unit.rlib().is_some();
        let mut left = Vec::from_iter(examples.iter().filter(is_run));
        let count = left.len();
        left.retain(|it| tokens(&it.code).is_some());
        let root = project::api_index(unit).with_file_name(format!("{NAME}.rs"));
        let program = like.unwrap_or(&unit.invocation).for_crate(NAME, &root);
        for _ in 0..project::ROUNDS_OF_ERRORS {
            if left.is_empty() {
                break;
            }
            let (text, extents) = as_tests(&left, &unit.crate_name());
            let errors = match self.compile(&program, Some(text))? {
                Err(errors) => errors,
                Ok(built) => {
                    let mut tests = self.trace_built(&built, &program, true)?;
                    for test in &mut tests {
                        let number = test.path.trim_matches(|it: char| !it.is_numeric());
                        test.path =
                            format!("the example of `{}`", left[number.parse::<usize>()?].item);
                    }
                    return Ok((tests, count - left.len()));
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
        Ok((Vec::new(), count))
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
