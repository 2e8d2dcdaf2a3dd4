//! Wrappers, toolchains and rustflags, as `.cargo/config.toml` sets them.

use crate::project::{CLASSIFY, Project};

/// A public and a private function, of which one takes a type of a dependency outside the workspace.
fn with_a_dependency(config: &str) -> Project {
    let source = "pub fn is_far(at: place::Point) -> bool { is_large(at.x) }\nfn is_large(n: i32) -> bool { n > 90 }\n";
    let project = Project::with_files(&[
        ("src/lib.rs", source),
        (".cargo/config.toml", config),
        ("../place/Cargo.toml", "[package]\nname = \"place\"\nedition = \"2024\"\n"),
        ("../place/src/lib.rs", "pub struct Point { pub x: i32 }"),
    ]);
    project.edit(
        "Cargo.toml",
        "[workspace]",
        "[dependencies]\nplace.path = \"../place\"\n[workspace]",
    );
    project
}

#[track_caller]
fn gets_tests(project: &Project) {
    project.generate("--all --target is_large --no-mutants").covers_everything();
    assert_eq!(project.cargo_test(""), 3);
}

#[test]
fn both_wrappers_stay_in_place_with_the_flags_that_they_add() {
    let project = with_a_dependency(
        "[build]\nrustc-wrapper = 'tools/all'\nrustc-workspace-wrapper = 'tools/own'",
    );
    // As a compiler cache does, it accepts only the programs that it knows.
    project.write_script("tools/all", "case $1 in *rustc|*/own) exec \"$@\";; esac; exit 9");
    project.write_script("tools/own", "exec \"$@\" --cfg wrapped --check-cfg 'cfg(wrapped)'");
    project.edit("src/lib.rs", "pub fn", "#![cfg(wrapped)]\npub fn");
    gets_tests(&project);
}

#[test]
#[ignore = "needs sccache"]
fn sccache_may_answer_from_its_cache() {
    let project = with_a_dependency("build.rustc-wrapper = 'sccache'");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let with_own_server = |mut command: std::process::Command| {
        command
            .env("SCCACHE_DIR", project.path("../cache"))
            .env("SCCACHE_SERVER_PORT", port.to_string());
        project.finished(
            command
                .env("SCCACHE_IDLE_TIMEOUT", "30")
                .env("CARGO_INCREMENTAL", "0")
                .output()
                .unwrap(),
        )
    };
    let generate = || with_own_server(project.sbst_command("generate --all --no-mutants"));
    generate().exits_with(0).covers_everything();
    std::fs::remove_dir_all(project.path("target")).unwrap();
    generate().exits_with(0).covers_everything();
    let mut stop = project.command("sccache");
    stop.arg("--stop-server");
    with_own_server(stop).says("Cache hits (Rust)");
}

#[test]
fn the_configured_rustc_is_the_one_that_is_asked() {
    let project = with_a_dependency("build.rustc = 'tools/rustc'");
    project.write_script("tools/rustc", "echo 'host: any\nrelease: 1.85.0'");
    project.sbst("generate --all").exits_with(1).says("this project uses 1.85.0");
    project.write_script("tools/rustc", "exec rustc \"$@\"");
    gets_tests(&project);
}

#[test]
fn a_build_dir_and_libraries_without_metadata_make_no_difference() {
    let project = with_a_dependency("build.build-dir = '{workspace-root}/../built'");
    for _ in 0..2 {
        let mut sbst = project.sbst_command("generate --all --no-mutants");
        sbst.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_NO_EMBED_METADATA", "true");
        project.finished(sbst.output().unwrap()).exits_with(0).covers_everything();
        std::fs::remove_dir_all(project.path("target")).unwrap();
    }
    assert_eq!(project.cargo_test(""), 1);
}

#[test]
fn an_unknown_format_of_rustdoc_is_used_only_if_it_reads_rightly() {
    let list_with = |edit: &str| {
        let project = Project::with_files(&[
            ("src/lib.rs", CLASSIFY),
            (".cargo/config.toml", "build.rustdoc = './doc'"),
        ]);
        let edits = format!("s/\"format_version\":[0-9]*/\"format_version\":999/;{edit}");
        let script = format!(
            "rustdoc \"$@\" && until [ $1 = --out-dir ]; do shift; done && sed -i.old '{edits}' \"$2\"/*.json"
        );
        project.write_script("doc", &script);
        project.sbst("list").says("format_version 999")
    };
    list_with("").exits_with(0).says("classify");
    list_with("s/has_body/has_code/g").exits_with(1).says("install a newer sbst");
}

#[test]
fn rustflags_decide_whether_an_overflow_panics() {
    let project = Project::library("pub fn next(n: u8) -> u8 { if n == 255 { n + 1 } else { 9 } }");
    project.write(".cargo/config.toml", "build.rustflags = ['-C', 'overflow-checks=off']");
    assert_eq!(project.generate("--all").covers_everything().findings(), [""; 0]);
    assert_eq!(project.cargo_test(""), 2);

    project.write(
        ".cargo/config.toml",
        "build.rustflags = ['-Coverflow-checks']\nprofile.dev.overflow-checks = false",
    );
    assert_eq!(project.generate("--all --fresh").findings(), ["next panic bug"]);
}

#[test]
#[cfg(target_os = "linux")]
fn flags_for_the_form_of_the_output_make_no_difference() {
    let flags =
        "['-Ctarget-feature=+crt-static', '-Crelocation-model=static', '-Cinstrument-coverage']";
    let project = with_a_dependency(&format!(
        "[build]\ntarget = '{}'\nrustflags = {flags}",
        crate::project::host()
    ));
    gets_tests(&project);
    project.sbst("check --all --no-mutants").exits_with(0);
    gets_tests(&with_a_dependency(
        "[profile.dev]\nlto = 'thin'\nopt-level = 1\npanic = 'abort'\nstrip = true",
    ));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_functions_are_those_of_the_build_and_not_of_its_documentation() {
    let project = Project::library(
        "#[cfg(target_feature = \"ssse3\")] pub fn fast() {}
         #[cfg(not(target_feature = \"ssse3\"))] pub fn slow() {}
         #[cfg(not(doc))] pub fn undocumented() {}
         #[cfg(any(doc, windows))] pub fn elsewhere() {}",
    );
    project.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+ssse3']");
    let listed = project.sbst("list").exits_with(0).stdout;
    assert_eq!(
        listed,
        "fast               1 branch   src/lib.rs:1\nundocumented       1 branch   src/lib.rs:3\n"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_shared_library_from_a_build_script_is_found() {
    let script = r#"fn main() {
        let out = std::env::var("OUT_DIR").unwrap();
        let library = format!("{out}/libtwice.so");
        std::process::Command::new("cc").args(["-shared", "twice.c", "-o", &library]).status().unwrap();
        println!("cargo::rustc-link-search=native={out}\ncargo::rustc-link-lib=dylib=twice");
    }"#;
    let project = Project::with_files(&[
        ("build.rs", script),
        ("twice.c", "int twice(int n) { return 2 * n; }"),
        (
            "src/lib.rs",
            "unsafe extern \"C\" { safe fn twice(n: i32) -> i32; }\npub fn is_seven(n: u8) -> bool { twice(n.into()) == 14 }",
        ),
    ]);
    let run = project.sbst("generate --all --details --no-mutants");
    if run.report["sandbox"] == "guard-and-landlock" {
        // The guard cannot see what that library does.
        return run.exits_with(4).leaves_out("is_seven", "the sandbox forbids");
    }
    run.exits_with(0).covers_everything();
    assert_eq!(project.cargo_test(""), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_dependency_that_is_a_rust_dylib_is_searched_unless_the_guard_would_be_blind() {
    let project =
        Project::library("pub fn f(n: u8) -> u8 { if n > 9 { shared::half(n) } else { 0 } }");
    project.add_dependency(
        "shared",
        "[lib]\ncrate-type = ['dylib']\n",
        "pub fn half(n: u8) -> u8 { n / 2 }",
    );
    let run = |sandbox| {
        let mut sbst = project.sbst_command("generate --all --no-mutants --evaluations 300");
        project.finished(sbst.env("SBST_SANDBOX", sandbox).output().unwrap())
    };
    run("portable").exits_with(1).says("links Rust code as a shared library");
    run("").exits_with(0).covers_everything();
}

#[test]
fn a_setting_under_which_no_test_can_run_is_named() {
    let project = with_a_dependency("build.rustflags = ['-Cpanic=abort']");
    project.sbst("generate --all").exits_with(1).says("tests have to unwind");

    project.write(".cargo/config.toml", "build.rustc = './nightly'\nunstable.build-std = ['core']");
    project.write_script("nightly", "echo 'host: any\nrelease: 1.99.0-nightly'");
    project.sbst("generate --all").exits_with(1).says("`build-std`").says("cargo +stable sbst");
}

/// With glibc 2.41 this tests the real library. `keys` does the same as that on any other.
#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_keys_of_a_hash_map_are_no_use_of_random_numbers_with_the_vdso() {
    let project = Project::library(
        "unsafe extern \"C\" { fn syscall(number: i64, ...) -> i64; }
         fn keys() {
             let (mmap, munmap, getrandom, droppable, insecure) = (9, 11, 318, 0x28i64, 4);
             let seed = unsafe { syscall(mmap, 0i64, 4096i64, 3i64, droppable, -1i64, 0i64) };
             unsafe { syscall(munmap, seed, 4096i64) };
             unsafe { syscall(getrandom, [0u8; 32].as_mut_ptr(), 32i64, i64::from(seed.is_negative()) * insecure) };
         }
         pub fn repeats(a: u8, b: u8) -> usize { keys(); std::collections::HashSet::from([a, b]).len() }
         pub fn is_odd(n: u8) -> bool { keys(); n % 2 == 1 }",
    );
    // Only seccomp sees what the C library does for itself.
    let mut sbst = project.sbst_command("generate --all --details --no-mutants");
    let run = project.finished(sbst.env_remove("SBST_SANDBOX").output().unwrap());
    let run = run.exits_with(0).covers_everything();
    assert!(!run.stdout.contains("random"), "{}", run.stdout);
    assert!(project.generated().contains("assert!(is_odd(3))"), "{}", project.generated());
}
