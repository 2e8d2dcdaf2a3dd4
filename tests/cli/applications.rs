//! Application code: doubles, closures, futures, JSON and patterns.

use crate::project::{MANIFEST, Project};

fn with_dependencies(dependencies: &str, source: &str) -> Project {
    let manifest = format!("{MANIFEST}[dependencies]\n{dependencies}");
    Project::with_files(&[("Cargo.toml", &manifest), ("src/lib.rs", source)])
}

/// Runs the generated tests, which must also be to clippy's liking.
fn passes_with(project: &Project, parts: &[&str]) {
    let generated = project.generated();
    for part in parts {
        assert!(generated.contains(part), "no `{part}` in:\n{generated}");
    }
    project.cargo_test("");
    project.cargo("clippy --test sbst_generated -- -D warnings").exits_with(0);
}

#[test]
fn a_trait_gets_a_double_whose_calls_are_asserted() {
    let project = Project::library(include_str!("subjects/collaborators.rs"));
    let run = project.generate("--all --evaluations 200000");
    assert_eq!(run.incomplete(), ["Wall::now"]);
    assert_eq!(run.findings(), [""; 0]);
    passes_with(
        &project,
        &["impl Clock for FakeClock", r##"[r#"send("admin", 3)"#]"##, "fill_into_buffer"],
    );
    assert!(!project.generated().contains("&Wall"));
}

#[test]
fn a_double_in_a_binary_follows_a_change_of_its_trait() {
    let source = "trait Mailer { fn send(&self, to: u8); }
         fn alert(mailer: &dyn Mailer, src: &mut std::io::Cursor<&[u8]>) {
             if let [7, to] = src.get_ref() { mailer.send(*to) }
         }
         fn main() { let _ = alert; }";
    let project = Project::with_files(&[("src/main.rs", source)]);
    assert_eq!(project.generate("--all").incomplete(), ["main"]);
    project.edit("src/main.rs", "{ fn send", "{ fn flush(&self) -> u8; fn send");
    assert_eq!(project.generate("--all --accept").incomplete(), ["main"]);
    project.cargo("test").exits_with(0);
    let tests = project.read("src/sbst_tests/main_rs/crate_root.rs");
    assert_eq!(tests.matches("struct Fake").count(), 1, "{tests}");
}

#[test]
fn a_closure_depends_on_its_argument_or_on_its_count_of_calls() {
    let project = Project::library(
        "pub fn splits(keep: impl Fn(&i32) -> bool) -> bool { keep(&90) && !keep(&10) }
         pub fn attempts(mut attempt: impl FnMut() -> Result<u8, String>) -> Option<u8> {
             let count = (1..=4).find(|_| attempt().is_ok())?;
             if count == 3 { Some(0) } else { Some(count) }
         }
         pub fn reads(parse: fn(&str) -> Result<u8, std::num::ParseIntError>) -> bool {
             parse(\"12\") == Ok(12)
         }",
    );
    let run = project.generate("--all --evaluations 200000").covers_everything();
    assert_eq!(run.findings(), [""; 0]);
    passes_with(&project, &["*x > ", "next_answer(&answers)", "x.parse::<u8>()"]);
}

#[test]
fn a_future_runs_to_its_end_or_to_a_wait_that_nothing_ends() {
    let project = Project::library(
        "use std::task::Poll;
         async fn pause() {
             let mut is_first = true;
             std::future::poll_fn(|context| {
                 context.waker().wake_by_ref();
                 if std::mem::take(&mut is_first) { Poll::Pending } else { Poll::Ready(()) }
             }).await
         }
         pub async fn later(source: impl Future<Output = u16>) -> bool { pause().await; source.await == 777 }
         pub async fn stuck(n: u8) -> u8 { if n == 9 { std::future::pending::<()>().await } n }",
    );
    let run = project.generate("--all --evaluations 100000").covers_everything();
    assert_eq!(run.findings(), [""; 0]);
    passes_with(&project, &["ready(777", "assert_waits(stuck(9));", "block_on(stuck("]);
    assert!(!project.generated().contains("assert_waits(later"));
}

#[test]
fn a_service_on_tokio_and_serde_needs_no_factory() {
    let project = with_dependencies(
        "async-trait = '0.1'\nfutures-core = '0.3'\nserde = { version = '1', features = ['derive'] }\n\
         serde_json = '1'\ntokio = { version = '1', features = ['rt', 'sync', 'time'] }",
        include_str!("subjects/service.rs"),
    );
    // Without paused time, the long timer is no test and no finding.
    let run =
        project.generate("--target expires --target detach --target has_name --evaluations 3000");
    assert_eq!(run.findings(), [""; 0]);
    run.leaves_out("expires", "test-util");
    run.leaves_out("detach", "tokio runtime");

    project.edit("Cargo.toml", "'time'", "'time', 'test-util'");
    let run = project.generate("--all --evaluations 4000000");
    assert_eq!(run.incomplete(), ["detach"]);
    assert_eq!(run.findings(), [""; 0]);
    passes_with(
        &project,
        &[
            "start_paused(true)",
            "#[async_trait]",
            "first_items(",
            "receiver_of(messages)",
            r#""type": "card_paid""#,
            r#""maxTries": 3"#,
        ],
    );
}

#[test]
fn values_come_from_the_documented_api_and_from_the_types_that_the_code_asks_for() {
    let project = Project::library(
        "pub struct Level(u8);
         impl Level {
             #[doc(hidden)] pub fn raw(n: u8) -> Self { Self(n) }
             #[deprecated] pub fn old(n: u8) -> Self { Self(n) }
             pub fn new(n: u8) -> Self { Self(n % 3) }
             pub fn name(&self) -> &'static str { [\"low\", \"mid\", \"high\"][usize::from(self.0)] }
         }
         pub fn is_seven(value: &dyn std::any::Any) -> bool {
             match value.downcast_ref::<u16>() { Some(n) => *n == 7, None => false }
         }
         pub fn is_long(text: &std::ffi::CStr) -> bool { text.to_bytes().len() > 2 }",
    );
    let run = project
        .generate("--target Level::name --target is_seven --target is_long")
        .covers_everything();
    assert_eq!(run.findings(), [""; 0]);
    passes_with(&project, &["Level::new(", "CString::new("]);
}

#[test]
fn texts_are_made_to_match_a_regular_expression() {
    let project = with_dependencies(
        "regex-lite = '0.1'",
        r#"pub fn is_order(text: &str) -> u8 {
               if regex_lite::Regex::new(r"^[A-Z]{3}-\d{4}(/eu|/us)$").unwrap().is_match(text) { 1 } else { 0 }
           }"#,
    );
    project.generate("--all --evaluations 20000").covers_everything();
    project.cargo_test("");
}
