#![allow(dead_code, unused_variables)]

const LAST: u8 = 12;

#[sbst::instrument(month = 12)]
fn not_a_range(month: u8) {}

#[sbst::instrument(month = 12..=1)]
fn empty(month: u8) {}

#[sbst::instrument(month = 1..="12")]
fn not_a_number(month: u8) {}

#[sbst::instrument(month = 1..=300)]
fn too_large(month: u8) {}

#[sbst::instrument(months = -1..)]
fn negative(months: &[u8]) {}

#[sbst::instrument(ratio = 0..1)]
fn integer_for_float(ratio: f64) {}

#[sbst::instrument(ratio = 0.0..1)]
fn mixed(ratio: f64) {}

#[sbst::instrument(name = 1..5)]
fn text(name: &str) {}

#[sbst::instrument(low = -128..=127, ratio = -1.5..0.0, grade = 'a'..='f', r#type = ..LAST as u64)]
fn no_mistake(low: i8, ratio: f32, grade: Option<char>, r#type: Vec<u64>) {}

fn main() {}
