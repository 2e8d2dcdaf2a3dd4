//! What sbst cannot handle costs one target, and never the run.

use crate::project::{CLASSIFY, Project};

#[test]
fn a_panic_of_its_own_is_listed_and_costs_one_function() {
    let project =
        Project::library(&format!("{CLASSIFY} pub fn even(n: u8) -> bool {{ n % 2 == 0 }}"));
    // Only a debug build can be asked to panic.
    for stage in ["planning", "writing"].iter().filter(|_| cfg!(debug_assertions)) {
        let mut command = project.sbst_command("generate --all --dry-run");
        let output = command.env("SBST_PANIC_AT", format!("{stage} even")).output().unwrap();
        let run = project.finished(output).exits_with(0).says("Please report it");
        assert_eq!(run.incomplete(), ["even"]);
        let errors = run.report["internal_errors"].as_array().unwrap();
        assert!(errors.len() == 1 && errors[0]["target"] == "even", "{errors:?}");
    }
    project.generate("--all");
    let output = project.sbst_command("check --all").env("SBST_PANIC_AT", "planning even").output();
    project.finished(output.unwrap()).exits_with(i32::from(cfg!(debug_assertions)));
}

#[test]
fn a_type_to_which_rustdoc_gives_no_path_is_read() {
    let project = Project::library(&format!(
        "{CLASSIFY}
         pub trait Shape {{ type Side; fn side(&self) -> Self::Side; }}
         pub struct Square;
         impl Shape for Square {{ type Side = u8; fn side(&self) -> Self::Side {{ 1 }} }}
         pub fn local() -> impl Shape {{
             struct Inner;
             impl Shape for Inner {{ type Side = Inner; fn side(&self) -> Inner {{ Inner }} }}
             impl From<Inner> for Square {{ fn from(_: Inner) -> Self {{ Square }} }}
             Inner
         }}"
    ));
    let run = project.generate("--target classify").covers_everything();
    assert_eq!(run.report["internal_errors"], serde_json::json!([]));
}

#[test]
fn code_that_writes_over_the_workers_memory_costs_only_itself() {
    let project = Project::library(&format!(
        "{CLASSIFY}
         pub fn scribbles(len: u16, byte: u8) -> u8 {{
             let mut block = vec![0u8; 16];
             if len > 64 {{ unsafe {{ block.as_mut_ptr().write_bytes(byte, usize::from(len % 2048)) }} }}
             std::hint::black_box(block).leak()[0]
         }}"
    ));
    let run = project.generate("--all --evaluations 20000");
    assert_eq!(run.target("classify")["covered"], 4);
    assert_eq!(run.report["internal_errors"], serde_json::json!([]));
}
