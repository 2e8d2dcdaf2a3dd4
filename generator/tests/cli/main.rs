//! The real binary, on real cargo projects.

mod arguments;
mod examples;
mod mistakes;
mod probes;
mod project;
mod projects;
mod reports;
