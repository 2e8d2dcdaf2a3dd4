//! Writes the statements of a scenario that come before the call under test.

use std::collections::BTreeMap;

use sbst_search::Value;

use super::arguments::Writer;
use super::body::discarded;
use super::loops::SHORTEST_RUN;
use crate::codegen::literal;
use crate::model::{Action, Kept, Run, Scenario, Statement, Target, Variable};

type Names = BTreeMap<Variable, String>;

impl<'r> Writer<'r, '_, '_> {
    /// Adds the statements. Returns the variable that each argument of the call under test takes.
    pub(super) fn earlier(
        &mut self,
        target: &Target<'r>,
        scenario: &Scenario<&Value>,
    ) -> Vec<Option<String>> {
        let mut names = Names::new();
        for alike in scenario.earlier.chunk_by(|a, b| a == b) {
            let repeats = if alike.len() < SHORTEST_RUN { 1 } else { alike.len() };
            for statement in alike.iter().step_by(repeats) {
                let before = self.done.statements.len();
                match statement {
                    Statement::Run(run) => self.run(target, scenario, run, &mut names),
                    Statement::Drop(variable) => {
                        self.done.statements.push(format!("drop({});", names[variable]))
                    }
                }
                if repeats > 1 {
                    let body = self.done.statements.split_off(before).join(" ");
                    self.done.statements.push(format!("for _ in 0..{repeats} {{ {body} }}"));
                }
            }
        }
        // Only the arguments of the call under test are looked at afterwards.
        self.done.lent.clear();
        self.done.lends_onwards = false;
        taken(&scenario.last, &names)
    }

    fn run(
        &mut self,
        target: &Target<'r>,
        scenario: &Scenario<&Value>,
        run: &Run<&Value>,
        names: &mut Names,
    ) {
        let variation = match (run.operation.action, run.arguments.items(), &run.results[..]) {
            (Action::Call { call, variation }, ..) => &target.calls[call].variations[variation],
            (Action::Make(id), [value], &[result]) => {
                let name = self.bind_own(id, value, scenario.is_changed(result));
                return drop(names.insert(result, name));
            }
            _ => unreachable!("any other statement is a drop"),
        };
        let application = &variation.application;
        let holes = self.lasting_holes(application, run.arguments, &taken(run, names));
        let call = self.spell(&application.template, &holes, run.arguments);
        let call = self.names.inline_format(call);
        let kept = variation.kept.as_ref().filter(|_| !run.results.is_empty());
        let Some(Kept { extraction, parts }) = kept else {
            return self.done.statements.push(discarded(variation, &call));
        };
        let value = self.extracted(call, extraction);
        let mut results = run.results.iter();
        let patterns = parts.iter().map(|part| {
            let Some((id, &result)) = part.and_then(|id| Some((id, results.next()?))) else {
                return "_".into();
            };
            let name = self.variable(Some(&target.recipes[id].noun));
            let prefix = match scenario.is_used(result) {
                true if scenario.is_changed(result) => "mut ",
                true => "",
                false => "_",
            };
            let pattern = format!("{prefix}{name}");
            names.insert(result, name);
            pattern
        });
        let pattern = match &patterns.collect::<Vec<String>>()[..] {
            [whole] => whole.clone(),
            fields => literal::tuple(fields),
        };
        self.done.statements.push(format!("let {pattern} = {value};"));
    }
}

fn taken(run: &Run<&Value>, names: &Names) -> Vec<Option<String>> {
    run.variables.iter().map(|variable| Some(names[variable.as_ref()?].clone())).collect()
}
