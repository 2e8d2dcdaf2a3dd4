//! A throwaway cargo project, and what a run of sbst in it gave.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const SBST: &str = env!("CARGO_BIN_EXE_sbst");
pub const MANIFEST: &str =
    "[package]\nname = \"subject\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[workspace]\n";
pub const CLASSIFY: &str = "pub fn classify(x: i32, y: i32) -> &'static str {
    if x > 100 {
        if y == x - 50 {
            return \"target\";
        }
    }
    \"other\"
}
";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// This machine, as `--target` names it.
pub fn host() -> String {
    let output = Command::new("rustc").args(["--print", "host-tuple"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}

pub struct Project {
    /// The folder that holds the project, and the JSON report beside the project.
    outer: TempDir,
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

impl Project {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let project = Self { outer: TempDir::new().unwrap() };
        project.write("Cargo.toml", MANIFEST);
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn library(source: &str) -> Self {
        Self::with_files(&[("src/lib.rs", source)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.outer.path().join("project").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Writes a shell script that can be run.
    pub fn write_script(&self, name: &str, commands: &str) {
        self.write(name, &format!("#!/bin/sh\n{commands}\n"));
        #[cfg(unix)]
        std::fs::set_permissions(
            self.path(name),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        files_under(&self.path(""))
    }

    /// Replaces some words, which must be in the file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no `{old}` in:\n{text}");
        self.write(name, &text.replace(old, new));
    }

    /// Gives the project a dependency with procedural macros.
    pub fn add_macros(&self, name: &str, source: &str) {
        self.add_dependency(name, "[lib]\nproc-macro = true\n", source);
    }

    /// Gives the project a dependency, whose manifest ends with these `tables`.
    pub fn add_dependency(&self, name: &str, tables: &str, source: &str) {
        let dependency = format!("[dependencies]\n{name}.path = \"{name}\"\n[workspace]");
        self.edit("Cargo.toml", "[workspace]", &dependency);
        let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
        self.write(&format!("{name}/Cargo.toml"), &(package + tables));
        self.write(&format!("{name}/src/lib.rs"), source);
    }

    pub fn git_command(&self, arguments: &str) -> Command {
        let mut git = self.command("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(arguments.split_whitespace());
        git
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.finished(self.git_command(arguments).output().unwrap()).exits_with(0).stdout
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self) {
        self.write(".gitignore", "target\nCargo.lock\n");
        for arguments in ["init", "add --all", "commit --message work"] {
            self.git(arguments);
        }
    }

    /// The generated tests of the public API, as one text without the headers and the fingerprints.
    pub fn generated(&self) -> String {
        let files = files_under(&self.path("tests/sbst_generated"))
            .into_iter()
            .filter(|(name, _)| name != "main.rs");
        let code = |text: &str| {
            let lines = text.split_once("\n\n").unwrap().1.split_inclusive('\n');
            lines.filter(|line| !line.starts_with("// Fingerprints:")).collect::<String>()
        };
        files.map(|(name, text)| format!("// {name}\n{}\n", code(&text))).collect()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("SBST_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        // The project is built as a user's would be, whatever settings these tests were built with.
        for name in
            ["CARGO_TARGET_DIR", "CARGO_INCREMENTAL", "CARGO_PROFILE_DEV_DEBUG", "RUSTFLAGS"]
        {
            command.env_remove(name);
        }
        command.env("NO_COLOR", "1");
        command
    }

    /// The command for `sbst` with these space-separated arguments.
    pub fn sbst_command(&self, arguments: &str) -> Command {
        let mut command = self.command(SBST);
        command.args(arguments.split_whitespace());
        if ["generate", "check", "explore", "diff", "repair"]
            .iter()
            .any(|name| arguments.starts_with(name))
        {
            let _ = std::fs::remove_file(self.report());
            command.arg("--json").arg(self.report());
        }
        command
    }

    fn report(&self) -> PathBuf {
        self.outer.path().join("report.json")
    }

    pub fn finished(&self, output: Output) -> Run {
        let report = std::fs::read(self.report())
            .map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap());
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            report,
        }
    }

    pub fn sbst(&self, arguments: &str) -> Run {
        self.finished(self.sbst_command(arguments).output().unwrap())
    }

    /// Runs `sbst generate`, which must succeed.
    #[track_caller]
    pub fn generate(&self, arguments: &str) -> Run {
        self.sbst(&format!("generate --details {arguments}")).exits_with(0)
    }

    pub fn cargo(&self, arguments: &str) -> Run {
        // No test reads debug information or gains from an incremental build, and both take time.
        let mut cargo = self.command("cargo");
        cargo.envs([("CARGO_PROFILE_DEV_DEBUG", "0"), ("CARGO_INCREMENTAL", "0")]);
        self.finished(cargo.args(arguments.split_whitespace()).output().unwrap())
    }

    /// Runs `cargo test`, which must pass without a warning. Returns how many tests passed.
    #[track_caller]
    pub fn cargo_test(&self, arguments: &str) -> usize {
        let run = self.cargo(&format!("test --tests {arguments}")).exits_with(0);
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
        run.stdout
            .lines()
            .filter(|line| line.starts_with("test ") && line.ends_with("... ok"))
            .count()
    }
}

impl Run {
    #[track_caller]
    pub fn exits_with(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn target(&self, name: &str) -> &Value {
        let found =
            self.report["targets"].as_array().unwrap().iter().find(|target| target["name"] == name);
        found.unwrap_or_else(|| panic!("no target {name}:\n{}", self.stdout))
    }

    /// Each finding as its target, its kind, and "deliberate" or "bug".
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            let verdict = if finding["deliberate"] == true { "deliberate" } else { "bug" };
            format!(
                "{} {} {verdict}",
                finding["target"].as_str().unwrap(),
                finding["kind"].as_str().unwrap()
            )
        };
        self.report["findings"].as_array().unwrap().iter().map(line).collect()
    }

    /// Asserts that an input of the function was left out, for a reason that contains `words`.
    #[track_caller]
    pub fn leaves_out(&self, name: &str, words: &str) {
        let left_out = self.target(name)["left_out"].as_array().unwrap();
        assert!(
            left_out.iter().any(|input| input["reason"].as_str().unwrap().contains(words)),
            "{name}:\n{}",
            self.stdout
        );
    }

    /// The names of the functions that have a branch left uncovered.
    pub fn incomplete(&self) -> Vec<&str> {
        let targets = self.report["targets"].as_array().unwrap().iter();
        let incomplete = targets
            .filter(|target| target["covered"] != target["branches"] || target["covered"] == 0);
        incomplete.map(|target| target["name"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn covers_everything(self) -> Self {
        assert_eq!(self.incomplete(), [""; 0], "{}", self.stdout);
        self
    }
}

/// The text of each file by its relative path, except `target`, `.git` and `Cargo.lock`.
pub fn files_under(folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() && name != "target" && name != ".git" {
            files.extend(
                files_under(&entry.path())
                    .into_iter()
                    .map(|(inner, text)| (format!("{name}/{inner}"), text)),
            );
        } else if entry.path().is_file() && name != "Cargo.lock" {
            files.insert(name, std::fs::read_to_string(entry.path()).unwrap());
        }
    }
    files
}
