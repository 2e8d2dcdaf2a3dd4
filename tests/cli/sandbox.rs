//! The user's code changes nothing outside its process, during the search or as a test. Each
//! test makes the files, sockets and processes that its subject tries to touch.

use std::collections::BTreeMap;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::project::{CLASSIFY, Project, files_under};

/// Makes one system call fail, for a command and all that it starts. With no error, it does nothing.
pub fn break_call(command: &mut Command, call: libc::c_long, error: libc::c_int) -> &mut Command {
    command.env_remove("SBST_SANDBOX");
    let rules = BTreeMap::from([(call, Vec::new())]);
    let fail = SeccompAction::Errno(error as u32);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        fail,
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let program = BpfProgram::try_from(filter.unwrap()).unwrap();
    // SAFETY: applying a compiled filter is two system calls, and allocates nothing if they succeed.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&program).map_err(std::io::Error::other))
    }
}

#[test]
fn a_canary_folder_outlives_the_search_and_the_tests() {
    let canary = tempfile::tempdir().unwrap();
    std::fs::write(canary.path().join("kept"), "song").unwrap();
    // Each function acts on the path that it is given, but only if that is the canary's.
    let project = Project::library(&format!(
        "const CANARY: &str = {:?};
         pub fn delete(path: &str) -> bool {{ path == CANARY && std::fs::remove_dir_all(path).is_ok() }}
         pub fn unlink(path: &str) -> bool {{ path == CANARY && std::fs::remove_file(format!(\"{{path}}/kept\")).is_ok() }}
         pub fn overwrite(path: &str) {{ if path == CANARY {{ std::fs::write(format!(\"{{path}}/kept\"), \"\").unwrap() }} }}
         pub fn inside(really: bool) -> bool {{ really && std::fs::remove_dir_all(\"data\").is_ok() }}
         pub fn once() -> bool {{
             static MADE: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
             *MADE.get_or_init(|| std::fs::create_dir(format!(\"{{CANARY}}/new\")).is_ok())
         }}",
        canary.path()
    ));
    project.write("data/kept", "song");
    let run = project.generate("--all --evaluations 6000");
    for name in ["delete", "unlink", "overwrite"] {
        run.leaves_out(name, "its path is outside its temporary folder");
    }
    for name in ["inside", "once"] {
        run.leaves_out(name, "it tries to change files");
    }
    assert_eq!(run.findings(), [""; 0]);
    assert!(run.report["sandbox"].as_str().unwrap().ends_with("-and-landlock"));

    assert!(project.cargo_test("-- --include-ignored") >= 4);
    assert_eq!(files_under(canary.path()), BTreeMap::from([("kept".into(), "song".into())]));
    assert_eq!(canary.path().read_dir().unwrap().count(), 1);
    assert_eq!(project.read("data/kept"), "song");
}

#[test]
fn no_packet_process_or_signal_gets_out() {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let project = Project::library(&format!(
        "unsafe extern \"C\" {{ safe fn kill(process: i32, signal: i32) -> i32; }}
         pub fn connects(really: bool) -> bool {{ really && std::net::TcpStream::connect(\"{}\").is_ok() }}
         pub fn sends(really: bool) -> bool {{
             really && std::net::UdpSocket::bind(\"127.0.0.1:0\").and_then(|s| s.send_to(b\"x\", \"{}\")).is_ok()
         }}
         pub fn starts(really: bool) -> bool {{ really && std::process::Command::new(\"touch\").arg(\"started\").status().is_ok() }}
         pub fn signals(really: bool) -> bool {{ really && kill({}, 9) == 0 }}",
        tcp.local_addr().unwrap(),
        udp.local_addr().unwrap(),
        bystander.id(),
    ));
    let run = project.generate("--all");
    let passed = project.cargo_test("-- --include-ignored");
    let survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();

    for (name, reason) in [
        ("connects", "network"),
        ("sends", "network"),
        ("starts", "process"),
        ("signals", "process"),
    ] {
        run.leaves_out(name, reason);
    }
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0]).is_err());
    assert!(survived && !project.path("started").exists());
    assert_eq!(passed, 4);
}

#[test]
fn the_verification_run_is_confined_too() {
    let project = Project::library(
        "fn only_in_tests(n: u8) -> bool { n == 1 && cfg!(test) && std::fs::write(\"written\", \"\").is_err() }
         pub fn uses_it() -> bool { only_in_tests(0) }",
    );
    project.generate("--target only_in_tests").leaves_out("only_in_tests", "the sandbox forbids");
    project.cargo_test("");
    assert!(!project.path("written").exists());
}

#[test]
fn without_a_sandbox_all_needs_consent() {
    let saves = "pub fn saves() -> bool { std::fs::write(\"saved\", \"\").is_ok() }";
    let project = Project::library(&format!("{CLASSIFY}{saves}"));
    let run = |arguments| {
        let output =
            break_call(&mut project.sbst_command(arguments), libc::SYS_seccomp, libc::ENOSYS)
                .output();
        project.finished(output.unwrap())
    };
    run("generate --all").exits_with(1).says("there is no sandbox here").says("--no-sandbox");
    assert!(!project.path("tests").exists());
    let guarded = run("generate --target classify --target saves").exits_with(0);
    guarded.leaves_out("saves", "it tries to change files");
    assert_eq!(guarded.says("Your code runs unconfined").report["sandbox"], "guard");
    assert!(!project.path("saved").exists());
    project.write("src/lib.rs", CLASSIFY);
    assert_eq!(run("generate --all --no-sandbox").exits_with(0).report["sandbox"], "none");
}

#[test]
fn a_sandbox_that_lets_a_write_through_is_none() {
    let project = Project::library(CLASSIFY);
    let run = |temporary_folder: &str| {
        let mut sbst = project.sbst_command("generate --all");
        break_call(&mut sbst, libc::SYS_landlock_restrict_self, 0).env("SBST_SANDBOX", "portable");
        project.finished(sbst.env("TMPDIR", temporary_folder).output().unwrap()).exits_with(1)
    };
    run("/tmp").says("lets a confined process change a file").says("--no-sandbox");
    assert!(!project.path("target").exists());
    // No file can be made there, so only a worker finds out.
    run("/missing").says("lets a confined process change a file").says("--no-sandbox");

    let output = project.sbst_command("generate --all").env("SBST_SANDBOX", "seatbelt").output();
    project.finished(output.unwrap()).exits_with(2).says("set it to `portable`");
}

#[test]
fn the_guard_refuses_what_it_does_not_know_however_it_is_reached() {
    let project = Project::library(
        "use std::ffi::c_char;
         type Make = unsafe extern \"C\" fn(*const c_char, u32) -> i32;
         unsafe extern \"C\" {
             fn mkdir(path: *const c_char, mode: u32) -> i32;
             fn lremovexattr(path: *const c_char, name: *const c_char) -> i32;
             fn dlsym(library: usize, name: *const c_char) -> Make;
         }
         static TABLE: [Make; 1] = [mkdir];
         pub fn unknown(really: bool) -> bool {
             really && unsafe { lremovexattr(c\"Cargo.toml\".as_ptr(), c\"user.a\".as_ptr()) } == 0
         }
         pub fn by_pointer(really: bool) -> bool {
             really && unsafe { std::hint::black_box(&TABLE)[0](c\"made\".as_ptr(), 0o755) } == 0
         }
         pub fn by_name(really: bool) -> bool {
             really && unsafe { dlsym(0, c\"mkdir\".as_ptr())(c\"made\".as_ptr(), 0o755) } == 0
         }",
    );
    let mut sbst = project.sbst_command("generate --all --details --evaluations 300 --no-mutants");
    let run =
        project.finished(sbst.env("SBST_SANDBOX", "portable").output().unwrap()).exits_with(0);
    assert_eq!(run.report["sandbox"], "guard-and-landlock");
    run.leaves_out("unknown", "system call");
    run.leaves_out("by_pointer", "it tries to change files");
    run.leaves_out("by_name", "it tries to change files");
    assert!(!project.generated().contains("(true)") && !project.path("made").exists());
}
