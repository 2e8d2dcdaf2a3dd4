//! However a run ends, the project still builds, the next run works, and no worker stays behind.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::project::{CLASSIFY, Project};
use crate::sandbox::break_call;

/// A function with an unreachable branch, so that its search never ends by itself.
const ENDLESS: &str = "pub fn endless(n: u8) -> bool { u32::from(n) > 999 }";

/// Starts sbst in a process group of its own, as a shell would.
fn start(project: &Project, arguments: &str) -> Child {
    project
        .sbst_command(arguments)
        .process_group(0)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn press_ctrl_c(child: &Child) {
    // SAFETY: `kill` has no preconditions, and the group is the child's.
    unsafe { libc::kill(-(child.id() as i32), libc::SIGINT) };
}

/// The processor time, in ticks, of each process that has the project's library loaded.
fn workers(project: &Project) -> Vec<u64> {
    let library = project.path("target/sbst").to_string_lossy().into_owned();
    let ticks = |process: std::fs::DirEntry| {
        let read = |name| std::fs::read_to_string(process.path().join(name)).ok();
        read("maps")?.lines().find(|line| line.contains(&library) && line.contains("probed"))?;
        read("stat")?.rsplit(") ").next()?.split(' ').nth(11)?.parse().ok()
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(ticks).collect()
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let held =
        (0..6000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(20)), false).1);
    assert!(held);
}

fn wait_for_the_search(project: &Project) {
    wait_until(|| workers(project).iter().any(|&ticks| ticks > 20));
}

#[test]
fn ctrl_c_stops_the_search_and_writes_what_was_found() {
    let project = Project::library(ENDLESS);
    let child = start(&project, "generate --all --time 9999");
    wait_for_the_search(&project);
    press_ctrl_c(&child);
    project.finished(child.wait_with_output().unwrap()).exits_with(0).says("Ctrl-C again");
    assert_eq!(project.cargo_test(""), 1);
}

#[test]
fn a_second_ctrl_c_or_a_kill_ends_even_a_worker_that_is_stuck() {
    let project = Project::library(
        "pub fn stuck() -> usize { std::iter::repeat(1).map(std::hint::black_box).filter(u8::is_ascii_digit).count() }",
    );
    for by_ctrl_c in [true, false] {
        let mut child = start(&project, "generate --all --timeout 9999");
        wait_for_the_search(&project);
        while child.try_wait().unwrap().is_none() {
            if by_ctrl_c {
                press_ctrl_c(&child)
            } else {
                child.kill().unwrap()
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        assert_eq!(child.wait().unwrap().code(), by_ctrl_c.then_some(130));
        wait_until(|| workers(&project).is_empty());
        assert!(!project.path("tests").exists());
    }
}

#[test]
fn after_a_kill_at_any_moment_the_next_run_gives_the_same_files() {
    let source = format!(
        "{CLASSIFY}\nfn private(n: u8) -> bool {{ n == 1 }}\npub fn caller() -> bool {{ private(0) }}\n"
    );
    let arguments = "generate --target * --evaluations 5000";
    let undisturbed = Project::library(&source);
    undisturbed.sbst(arguments).exits_with(0);

    let project = Project::library(&source);
    // Each run gets further than the one before, until one is over before the kill.
    for milliseconds in std::iter::successors(Some(40), |last| Some(last * 5 / 4)) {
        let mut child = start(&project, arguments);
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        assert!(status.code().is_none_or(|code| code == 0), "{:?}", child.wait_with_output());
        if project.files().len() > 2 {
            project.cargo_test("");
        }
        if status.success() {
            break;
        }
    }
    assert_eq!(project.files(), undisturbed.files());
}

#[test]
fn two_runs_at_once_take_turns() {
    let project = Project::library(&format!("{CLASSIFY}{ENDLESS}"));
    let first = start(&project, "generate --target endless --time 9999");
    wait_for_the_search(&project);
    let mut second = start(&project, "generate --target classify");
    let mut said = [0; 19];
    std::io::Read::read_exact(second.stderr.as_mut().unwrap(), &mut said).unwrap();
    press_ctrl_c(&first);
    assert_eq!(&said, b"waiting for another");
    assert!(
        [first, second].into_iter().all(|child| child.wait_with_output().unwrap().status.success())
    );
    assert_eq!(project.cargo_test(""), 3);
}

#[test]
fn a_full_disk_leaves_the_files_as_they_were() {
    let project = Project::library(CLASSIFY);
    project.generate("--all");
    project.write("src/lib.rs", &CLASSIFY.replace("50", "60"));
    let before = project.files();
    let output = break_call(
        &mut project.sbst_command("generate --all --accept"),
        libc::SYS_fsync,
        libc::ENOSPC,
    )
    .output();
    project.finished(output.unwrap()).exits_with(1).says("cannot write").says("No space left");
    assert_eq!(project.files(), before);
    project.generate("--all --accept");
    assert_eq!(project.cargo_test(""), 3);
}
