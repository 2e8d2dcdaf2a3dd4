//! End-to-end tests: each runs the real binary on a throwaway cargo project.

#[cfg(unix)]
mod action;
mod applications;
mod arguments;
mod calls;
mod config;
mod coverage;
mod deadlines;
mod examples;
mod existing;
mod experiments;
mod explorations;
mod factories;
mod failures;
mod faults;
mod findings;
mod firmware;
mod flakiness;
#[cfg(target_os = "linux")]
mod html_report;
mod in_diff;
#[cfg(target_os = "linux")]
mod interruptions;
mod landscapes;
mod layout;
mod logging;
mod manifests;
mod mistakes;
mod mutants;
mod probes;
mod project;
mod projects;
mod regroup;
mod released;
mod renames;
mod repair;
mod reports;
mod reruns;
#[cfg(target_os = "linux")]
mod sandbox;
mod scale;
#[cfg(target_os = "linux")]
mod scratch;
mod search;
#[cfg(unix)]
mod secrets;
mod statements;
#[cfg(unix)]
mod systems;
#[cfg(unix)]
mod toolchains;
mod types;
mod unusual_code;
mod users_work;
mod versions;
mod workflow;
