//! Application code: doubles, closures, futures, JSON and patterns.

use crate::project::{MANIFEST, Project};

fn with_dependencies(dependencies: &str, source: &str) -> Project {
    let manifest = format!("{MANIFEST}[dependencies]\n{dependencies}");
    Project::with_files(&[("Cargo.toml", &manifest), ("src/lib.rs", source)])
}

/// Runs the generated tests, which must also be to clippy's liking.
pub fn passes_with(project: &Project, parts: &[&str]) {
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
    let run = project.generate("--target expires --target has_name --evaluations 3000");
    assert_eq!(run.findings(), [""; 0]);
    run.leaves_out("expires", "test-util");

    project.edit("Cargo.toml", "'time'", "'time', 'test-util'");
    project.write("src/tasks.rs", include_str!("subjects/tasks.rs"));
    project.write("src/lib.rs", &(project.read("src/lib.rs") + "pub mod tasks;"));
    let run = project.generate("--all --no-mutants --evaluations 1500000").covers_everything();
    assert_eq!(run.findings(), ["tasks::Percent::serialize law bug"]);
    passes_with(
        &project,
        &[
            "start_paused(true)",
            "#[async_trait]",
            "first_items(",
            "receiver_of(vec![",
            r#""type": "card_paid""#,
            r#""maxTries": 3"#,
            "on_runtime(|| detach(",
            "let _ = block_on(counter.is_large_after(",
            "block_on(Session::open(77))",
            r#"assert_eq!(log.entries(), ["note(101)"]);"#,
            "instant(Duration::from_secs(",
            "from_value::<Percent>(json!(101))",
            "to_string(&percent)",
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

#[test]
fn a_hidden_helper_is_called_through_its_macro() {
    let project = Project::library(
        "#[macro_export]
         macro_rules! minutes { ($count:expr => seconds) => { $crate::__scale($count, 60) }; }
         #[doc(hidden)]
         pub fn __scale(count: u8, unit: u16) -> u16 {
             if count > 9 { u16::from(count) * unit } else { 600 / unit }
         }",
    );
    // A direct call could divide by zero, which no user of the macro can.
    assert_eq!(project.generate("--all").covers_everything().findings(), [""; 0]);
    passes_with(&project, &["assert_eq!(minutes!(10 => seconds), 600);"]);
}

#[test]
fn a_struct_that_holds_a_closure_is_built_through_its_extension_trait() {
    let project = Project::library(
        "pub trait Plan { type Steps: Iterator<Item = u8>; fn steps(self) -> Self::Steps; }
         impl<T: Iterator<Item = u8>> Plan for T { type Steps = T; fn steps(self) -> T { self } }
         pub struct Retry<S, F, W = fn(&u8) -> bool>(S, F, W);
         pub trait Retryable<P: Plan>: Sized { fn retry(self, plan: P) -> Retry<P::Steps, Self>; }
         impl<P: Plan, F: FnMut() -> Result<u8, u8>> Retryable<P> for F {
             fn retry(self, plan: P) -> Retry<P::Steps, F> { Retry(plan.steps(), self, |_| true) }
         }
         impl<S: Iterator<Item = u8>, F: FnMut() -> Result<u8, u8>, W: FnMut(&u8) -> bool> Retry<S, F, W> {
             pub fn call(mut self) -> bool {
                 match (self.1)() { Ok(_) => true, Err(error) => (self.2)(&error) && self.0.next() == Some(7) }
             }
         }",
    );
    let run = project.generate("--target Retry::call --evaluations 20000");
    // The filter that it is made with never says no.
    assert_eq!(run.target("Retry::call")["uncovered"].as_array().unwrap().len(), 1);
    project.cargo_test("");
}

#[test]
fn a_call_that_works_only_once_has_a_process_of_its_own() {
    let project = Project::library(
        "use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
         static LEVEL: AtomicU8 = AtomicU8::new(0);
         pub fn install(level: u8) -> bool { LEVEL.compare_exchange(0, level | 1, SeqCst, SeqCst).is_ok() }
         pub fn level() -> u8 { LEVEL.load(SeqCst) }",
    );
    project.generate("--all --evaluations 2000").covers_everything();
    passes_with(&project, &["is_in_own_process()", "assert!(install(", "assert_eq!(level(), 0);"]);
}

#[test]
fn types_are_named_through_reexports_and_among_two_versions() {
    let project = Project::with_files(&[
        ("Cargo.toml", &format!("{MANIFEST}[dependencies]
            old = {{ package = 'unit', path = '../old' }}
            new = {{ package = 'unit', path = '../new' }}
            facade = {{ path = 'facade' }}")),
        ("../old/Cargo.toml", "[package]\nname = 'unit'\nversion = '1.0.0'\nedition = '2021'"),
        ("../old/src/lib.rs", "pub struct Length(pub u8);"),
        ("../new/Cargo.toml", "[package]\nname = 'unit'\nversion = '2.0.0'\nedition = '2021'"),
        ("../new/src/lib.rs", "pub struct Length { pub metres: u16 }"),
        ("facade/Cargo.toml", "[package]\nname = 'facade'\nedition = '2021'\n[dependencies]\ninner = { path = '../inner' }"),
        ("facade/src/lib.rs", "pub use inner::Mode;"),
        ("inner/Cargo.toml", "[package]\nname = 'inner'\nedition = '2021'"),
        ("inner/src/lib.rs", "pub enum Mode { Fast, Safe }"),
        ("src/lib.rs",
         "pub fn same(a: old::Length, b: new::Length) -> bool { u16::from(a.0) == b.metres + 0 && a.0 > 3 }
          pub fn is_fast(mode: facade::Mode) -> u8 { match mode { facade::Mode::Fast => 1, facade::Mode::Safe => 0 } }
          pub union Bits { pub signed: i8, pub unsigned: u8 }
          pub fn is_high(bits: Bits) -> u8 { if unsafe { bits.unsigned } > 127 { 1 } else { 0 } }
          #[derive(PartialEq, Eq, PartialOrd, Ord)]
          pub struct Span(pub u8, pub u8);
          impl Span { pub fn max(&self) -> u8 { if self.0 > self.1 { self.0 } else { self.1 } } }
          static CODES: std::sync::LazyLock<std::collections::HashMap<String, u8>> =
              std::sync::LazyLock::new(|| (1..4).map(|n| (format!(\"code-{}\", n * 71), n)).collect());
          pub fn code(name: &str) -> u8 { match CODES.get(name) { Some(n) => *n, None => 0 } }"),
    ]);
    project.edit("src/lib.rs", " + 0", "");
    project.generate("--all --evaluations 200000").covers_everything();
    passes_with(&project, &["facade::Mode", "Span::max(", "\"code-"]);
}
