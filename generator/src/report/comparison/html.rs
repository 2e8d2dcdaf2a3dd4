//! A comparison as one page.

use maud::{Markup, html};

use super::wording;
use crate::model::{ComparedFunction, ComparisonOutcome, Difference, label};
use crate::report::html::new_tests;
use crate::util::printable;

const STYLE: &str = concat!(
    include_str!("../report.css"),
    ".difference { margin-bottom: 1.2rem; } .difference pre { margin: 0.3rem 0; white-space: pre-wrap; }
     .difference th { width: 1%; white-space: nowrap; } .difference td { overflow-wrap: anywhere; }"
);

pub fn comparison_html(outcome: &ComparisonOutcome, title: &str) -> String {
    let (not_compared, missed) = (wording::not_compared(outcome), wording::never_reached(outcome));
    let notes = Vec::from_iter(wording::notes(outcome));
    let body = html! {
        p { "Compared with " code { (printable(&outcome.baseline)) } ". " (wording::verdict(outcome)) "." }
        @for (title, all) in wording::sections(outcome) {
            h2 { (title) }
            @for one in all { (difference(one, wording::baseline(outcome))) }
        }
        @if !not_compared.is_empty() {
            h2 { "Not compared" }
            ul { @for (reason, names) in &not_compared {
                li { code { (printable(&names.join(", "))) } ": " (printable(reason)) }
            } }
        }
        @if !missed.is_empty() {
            h2 { "Never reached" }
            ul { @for one in missed {
                li { (printable(&one.place())) ": " code { (printable(&one.condition)) } " " (wording::predicate(one)) }
            } }
        }
        @if !notes.is_empty() {
            h2 { "Notes" }
            ul { @for note in &notes { li { (printable(note)) } } }
        }
        @if !outcome.targets.is_empty() {
            h2 { "Functions" }
            table {
                tr { th { "Function" } th { "Code" } th { "Branches taken" } th { "Behaviour" } }
                @for function in &outcome.targets { (row(function)) }
            }
        }
        (new_tests(&outcome.new_tests))
    };
    sbst_experiment::report::page(title, STYLE, body)
}

fn difference(difference: &Difference, baseline: &str) -> Markup {
    let Difference { input, behaviour, test, .. } = difference;
    html! {
        div.difference {
            b { (printable(&difference.label())) } " " span.faint { (printable(&difference.place())) }
            pre { @for line in input { (printable(line)) "\n" } }
            table {
                tr { th { (printable(baseline)) } td { code { (printable(&behaviour.baseline)) } } }
                tr { th { "now" } td { code { (printable(&behaviour.current)) } } }
            }
            @if !difference.also_in.is_empty() { p.faint { "It also shows in " (printable(&difference.also_in.join(", "))) } }
            @if let Some(test) = test { p.faint { "Its test is " code { (printable(test)) } } }
        }
    }
}

fn row(function: &ComparedFunction) -> Markup {
    let ComparedFunction { name, r#trait, changed, compared, differs, covered, branches, .. } =
        function;
    html! {
        tr {
            td { code { (printable(&label(name, r#trait.as_deref()))) } }
            td { @if *changed { "changed" } @else { span.faint { "the same" } } }
            td.number { (covered) "/" (branches) }
            td { @if *differs { span.bad { "differs" } } @else if *compared { "no difference found" } @else { span.faint { "not compared" } } }
        }
    }
}
