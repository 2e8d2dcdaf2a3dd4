//! The user's code changes nothing outside its process, during the search or as a test. Each
//! test makes the files, sockets and processes that its subject tries to touch.

use std::collections::BTreeMap;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::project::{CLASSIFY, Project, files_under};

/// Makes one system call fail, for a command and all that it starts.
pub fn break_call(command: &mut Command, call: libc::c_long, error: libc::c_int) -> &mut Command {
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
    assert!(run.report["sandbox"].as_str().unwrap().starts_with("seccomp"));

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
    let project = Project::library(CLASSIFY);
    let run = |arguments| {
        let output =
            break_call(&mut project.sbst_command(arguments), libc::SYS_seccomp, libc::ENOSYS)
                .output();
        project.finished(output.unwrap())
    };
    run("generate --all").exits_with(1).says("there is no sandbox here").says("--no-sandbox");
    assert!(!project.path("tests").exists());
    run("generate --target classify").exits_with(0).says("Your code runs unconfined");
    assert_eq!(run("generate --all --no-sandbox").exits_with(0).report["sandbox"], "none");
}
