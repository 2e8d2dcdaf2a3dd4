//! Times the whole command, each figure beside a peer in the same run.

mod bare;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const REPEATS: usize = 9;
const FIRST_RUNS: usize = 3;
const EVALUATIONS: u64 = 10_000_000;
const BARE_LIBRARY: &str = "BARE_LIBRARY";

struct Examples(tempfile::TempDir);

impl Examples {
    /// A copy with no target folder, and an empty cache.
    fn new() -> Self {
        let examples = Self(tempfile::tempdir().unwrap());
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        std::fs::create_dir(examples.path("")).unwrap();
        let originals = ["src", "tests"].map(|name| repository.join("examples").join(name));
        examples.seconds(Command::new("cp").arg("-R").args(originals).arg("."));
        let manifest = std::fs::read_to_string(repository.join("examples/Cargo.toml")).unwrap();
        let runtime = repository.join("runtime");
        std::fs::write(
            examples.path("Cargo.toml"),
            manifest.replace("../runtime", runtime.to_str().unwrap()),
        )
        .unwrap();
        examples
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("examples").join(name)
    }

    fn seconds(&self, command: &mut Command) -> f64 {
        command.current_dir(self.path("")).env("SBST_CACHE_DIR", self.0.path().join("cache"));
        let started = Instant::now();
        let output = command.env_remove("CARGO_TARGET_DIR").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        started.elapsed().as_secs_f64()
    }

    fn generate(&self, arguments: &str) -> f64 {
        self.seconds(
            Command::new(env!("CARGO_BIN_EXE_sbst")).arg("generate").args(arguments.split(' ')),
        )
    }

    fn search_seconds(&self, arguments: &str) -> f64 {
        self.generate(&format!("{arguments} --json report.json"));
        let report: serde_json::Value =
            serde_json::from_slice(&std::fs::read(self.path("report.json")).unwrap()).unwrap();
        report["seconds"]["search"].as_f64().unwrap()
    }

    fn cargo_test(&self) -> f64 {
        self.seconds(Command::new("cargo").arg("test"))
    }

    /// Saves the crate root again. An edit changes the code of `classify`, and moves its lines.
    fn save(&self, is_edited: bool) {
        let source = std::fs::read_to_string(self.path("src/lib.rs")).unwrap();
        let (old, new) = ("    if x > 100 {", "    let x = x | 0;\n    if x > 100 {");
        assert!(source.contains(old));
        let source = if is_edited { source.replace(old, new) } else { source };
        std::fs::write(self.path("src/lib.rs"), source).unwrap();
    }
}

/// The medians of two measurements that take turns.
fn medians(
    turns: usize,
    mut first: impl FnMut() -> f64,
    mut second: impl FnMut() -> f64,
) -> [f64; 2] {
    let (a, b): (Vec<_>, Vec<_>) = (0..turns).map(|_| (first(), second())).unzip();
    [a, b].map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[turns / 2]
    })
}

fn main() {
    // A call replaces its process's variables, so the bare search has a process of its own.
    if let Some(library) = std::env::var_os(BARE_LIBRARY) {
        return print!("{}", bare::search(library.as_ref(), EVALUATIONS));
    }
    first_run();
    let examples = Examples::new();
    turnaround(&examples);
    containment(&examples);
    punctuality(&examples);
}

fn containment(examples: &Examples) {
    let classify =
        "pub fn classify(x: i32, y: i32) -> u8 { if x > 100 { if y == x - 50 { return 1; } } 0 }";
    std::fs::write(examples.path("src/lib.rs"), classify).unwrap();
    std::fs::remove_dir_all(examples.path("tests")).unwrap();
    let arguments = format!(
        "--all --dry-run --no-mutants --algorithm random --no-seeding --jobs 1 --evaluations {EVALUATIONS}"
    );
    let library = examples
        .path("target/sbst/examples-lib-examples/probed/libexamples")
        .with_extension(std::env::consts::DLL_EXTENSION);
    let bare = || {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.env(BARE_LIBRARY, &library).output().unwrap();
        String::from_utf8_lossy(&output.stdout).parse().unwrap()
    };
    let seconds = medians(REPEATS, || examples.search_seconds(&arguments), bare);
    let [contained, bare] = seconds.map(|seconds| EVALUATIONS as f64 / seconds / 1e6);
    println!(
        "million evaluations a second: {contained:.2} contained, {bare:.2} bare, ratio {:.2}",
        contained / bare
    );
}

fn punctuality(examples: &Examples) {
    let source = "pub fn blocks(n: u8) { while n % 2 == 1 { std::thread::park() } }
        pub fn sleeps(n: u8) -> bool { std::thread::sleep(std::time::Duration::from_millis(700)); u32::from(n) > 999 }
        pub fn aborts(n: u64) -> bool { if n > 9 { std::process::abort() } n > 99 }";
    std::fs::write(examples.path("src/lib.rs"), source).unwrap();
    println!(
        "search with --time 3, of code that blocks, sleeps and aborts: {:.1} s",
        examples.search_seconds("--all --no-mutants --time 3")
    );
}

/// `SBST_PEER` may name another release of sbst, whose first run is then timed too.
fn first_run() {
    let time = |program: &OsStr| {
        let examples = Examples::new();
        std::fs::remove_dir_all(examples.path("tests")).unwrap();
        examples.seconds(Command::new(program).args(["generate", "--target", "classify"]))
    };
    let own = || time(env!("CARGO_BIN_EXE_sbst").as_ref());
    match std::env::var_os("SBST_PEER") {
        None => println!("first run, with an empty cache: {:.1} s", own()),
        Some(peer) => {
            let [own, peer] = medians(FIRST_RUNS, own, || time(&peer));
            let ratio = own / peer;
            println!(
                "first run, with an empty cache: {own:.1} s, the peer {peer:.1} s, ratio {ratio:.2}"
            );
        }
    }
}

fn turnaround(examples: &Examples) {
    examples.generate("--target classify");
    examples.cargo_test();
    for (event, is_edited) in [("touching", false), ("editing", true)] {
        let [sbst, cargo] = medians(
            REPEATS,
            || (examples.save(is_edited), examples.generate("--target classify")).1,
            || (examples.save(is_edited), examples.cargo_test()).1,
        );
        println!(
            "after {event} the file: {sbst:.2} s, cargo test {cargo:.2} s, ratio {:.1}",
            sbst / cargo
        );
    }
}
