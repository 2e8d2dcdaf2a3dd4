//! Crates that are built for a device, and tested on this machine.

use crate::project::{MANIFEST, Project, Run, host};

const CONFIG: &str = "[build]\ntarget = 'thumbv7em-none-eabihf'
[target.thumbv7em-none-eabihf]\nrunner = 'probe-rs run'\nrustflags = ['-Clink-arg=-Tlink.x']\n";
const PROGRAM: &str = "#![no_std]\n#![no_main]\n#[panic_handler]\nfn halt(_: &core::panic::PanicInfo) -> ! { loop {} }\n";
const LIBRARY: &str = "#![no_std]
pub struct Level(u8);
impl Level {
    pub fn new(percent: u8) -> Self { Self(percent.min(100)) }
    pub fn is_low(&self) -> bool { self.0 < 10 }
    pub fn tenths(&self) -> u8 { (self.0 + 5) / 10 }
}
";

fn firmware(source: &str) -> Project {
    Project::with_files(&[("src/lib.rs", source), (".cargo/config.toml", CONFIG)])
}

/// Runs the command that sbst has printed, which must have these flags. Returns what it printed.
#[track_caller]
fn run_as_told(project: &Project, run: Run, flags: &str) -> Run {
    let arguments = format!("test --target {} {flags}", host());
    run.says(&format!("run the tests with `cargo {arguments}`"));
    project.cargo(&arguments).exits_with(0)
}

#[test]
fn the_tests_are_for_this_machine_and_the_summary_says_how_to_run_them() {
    let project = firmware(LIBRARY);
    project.write("examples/blink.rs", PROGRAM);
    let run = project.generate("--all --no-mutants").covers_everything();
    run_as_told(&project, run, "--test sbst_generated").says("3 passed");

    project.write("tests/on_device.rs", "");
    project.write("build.rs", "fn main() { println!(\"cargo::rustc-link-arg-tests=-Tlink.x\"); }");
    let run =
        project.generate("--all --no-mutants").says("tests/sbst_generated can no longer be built");
    run_as_told(&project, run, "--lib").says("3 passed");

    project.write("build.rs", "fn main() { println!(\"cargo::rustc-link-arg=-Tlink.x\"); }");
    project.sbst("generate --all").exits_with(1).says("`-Tlink.x`").says("rustc-link-arg-bins");
    project.sbst("generate --target thumbv7em-none-eabihf").exits_with(2).says("not a platform");
}

#[test]
fn beside_a_program_for_the_device_the_api_is_tested_from_inside() {
    let project = firmware(LIBRARY);
    project.write("src/main.rs", PROGRAM);
    project.write(
        "Cargo.toml",
        &format!("{MANIFEST}[lib]\ntest = false\n[profile.dev]\npanic = 'abort'\n"),
    );
    let run = project.generate("--target Level::*").covers_everything();
    // Only a private field could make `tenths` overflow.
    assert_eq!(run.findings(), [""; 0]);
    assert!(!project.path("tests").exists());
    run_as_told(&project, run, "--lib").says("test sbst_tests::level::");

    let before = project.files();
    project.generate("--all --lib").covers_everything();
    assert_eq!(project.files(), before);
    project.sbst("check --all").exits_with(0);

    std::fs::remove_file(project.path("src/lib.rs")).unwrap();
    project.write("Cargo.toml", MANIFEST);
    project.add_dependency("logic", "", LIBRARY);
    project
        .sbst("generate --all")
        .exits_with(4)
        .says("move its logic into a library")
        .says("`-p logic`");
}

#[test]
fn lib_leaves_the_binaries_alone() {
    let project =
        Project::with_files(&[("src/lib.rs", LIBRARY), ("src/main.rs", "fn main() { nothing() }")]);
    project.sbst("list").exits_with(3);
    project.sbst("list --lib").exits_with(0).says("Level::is_low");
}

#[test]
#[cfg(target_os = "linux")]
fn what_needs_the_device_costs_only_its_own_tests() {
    let project = firmware(
        r#"#![no_std]
        unsafe extern "C" { safe fn board_voltage() -> u32; }
        #[unsafe(export_name = "{\"as\":\"defmt does\"}")] static MESSAGE: u8 = 0;
        pub fn is_charged(ask: bool) -> bool { ask && board_voltage() > 3300 }
        pub fn is_low(millivolts: u32) -> bool { millivolts < 3000 }
        pub fn sleep() { chip::wait() }
        pub fn status() -> u32 { unsafe { (0x4000_0000 as *const u32).read_volatile() } }"#,
    );
    project.add_dependency("chip", "", "#![no_std]\npub fn wait() { unimplemented!() }");
    let run = project.generate("--all --no-mutants --evaluations 2000");
    assert_eq!(
        (run.incomplete(), run.findings()),
        (vec!["is_charged", "sleep", "status"], Vec::new())
    );
    run.leaves_out("is_charged", "it needs `board_voltage`, which nothing defines");
    run.leaves_out("status", "registers");
    run.leaves_out("sleep", "instructions");
    run_as_told(&project, run, "--test sbst_generated").says("2 passed");
    project.generate("--target is_low --no-mutants").says("(none new)");
}

#[test]
fn a_const_argument_may_be_any_constant() {
    let project = Project::library(
        "pub const N: usize = 2;
        pub mod sizes { pub struct Uart; impl Uart { pub const FIFO: usize = 3; } pub(crate) const ONE: usize = 1; }
        pub struct Ring<const N: usize = 5>(pub [u8; N]);
        impl<const N: usize> Ring<N> { pub fn is_clear(&self) -> bool { self.0[0] == 0 } }
        pub fn named(ring: Ring<N>) -> bool { ring.0[1] == 7 }
        pub fn computed(ring: Option<Ring<{ N * 3 }>>) -> bool { ring.is_some_and(|it| it.0[5] == 7) }
        pub fn by_default(ring: Ring) -> bool { ring.0[4] == 7 }
        pub mod inner {
            use super::sizes::{ONE as N, Uart};
            pub fn renamed(a: super::Ring<N>, b: super::Ring<{ Uart::FIFO }>) -> bool { a.0[0] < b.0[2] }
        }
        pub fn encoded() -> fixed::List<u8, 3> { let mut list = fixed::List::new(); list.grow(1); list }
        pub fn aliased(list: &fixed::List<u8, N>) -> bool { list.len() == 2 }",
    );
    // A list without a heap, whose storage no other crate can name.
    let fixed = "mod hidden { pub struct Storage<T>(pub T); }
        pub struct Inner<S> { len: usize, _storage: S }
        pub type List<T, const N: usize, L = u8> = Inner<hidden::Storage<([Option<T>; N], L)>>;
        impl<T: Copy, const N: usize> List<T, N> {
            pub fn new() -> Self { Self { len: 0, _storage: hidden::Storage(([None; N], 0)) } }
            pub fn filled<const M: usize>(_: [T; M]) -> Self { const { assert!(M <= N) }; Self::new() }
        }
        impl<S> Inner<S> { pub fn as_slice(&self) -> &[u8] { &[7; 9][..self.len] } pub fn len(&self) -> usize { self.len } pub fn grow(&mut self, by: u8) { self.len += usize::from(by); } }";
    project.add_dependency("fixed", "", fixed);
    project.generate("--all --no-mutants").covers_everything();
    assert!(project.generated().contains("List::<u8, 2>::new()"), "{}", project.generated());
    assert!(
        project.generated().contains("assert_eq!(encoded().as_slice(), [7]);"),
        "{}",
        project.generated()
    );
    assert_eq!(project.cargo_test(""), 11);
}

const SAMPLED: &str = "const ADC_MAX: u16 = 4095;
pub const SUPPLY: f32 = 3.3;
pub enum Event { Tick, Sample(u16), Move { speed: i8 }, Key(u8) }
pub fn scale(raw: u16) -> u16 { raw * 16 + (ADC_MAX - raw) / 999 }
pub fn handle(event: Event) -> u16 {
    match event { Event::Sample(raw) => scale(raw), Event::Move { speed } => (speed * 2) as u16, _ => 0 }
}
pub struct Reading { pub raw: u16, pub is_new: bool }
pub fn first(all: &[Reading]) -> Option<u16> { Some(scale(all.first()?.raw)) }
impl Reading {
    const GAIN: u8 = 10;
    #[cfg_attr(any(), sbst::instrument(gain = ..=Self::GAIN, volts = 0.0..=SUPPLY, pair.1 = 1..))]
    pub fn amplify(gain: u8, volts: f32, pair: (u8, u8)) -> u8 { (gain * 25 + volts as u8 + Self::GAIN / 5) / pair.1 }
}
";

#[test]
fn a_bound_may_name_a_constant_and_a_part_of_a_value() {
    let project = Project::library(SAMPLED);
    let rules = "[functions.scale]\nbounds.raw = '0..=ADC_MAX'\n[functions.first]\nbounds.all = '..ADC_MAX + 1'
        [functions.handle]\nbounds = { event.Sample = '..=ADC_MAX', 'event.Move.speed' = '-64..=i8::MAX / 2' }";
    project.write("sbst.toml", rules);
    assert_eq!(project.generate("--all").covers_everything().findings(), [""; 0]);

    for (bound, words) in [
        ("event.Sample = '..=ADC_MAXI'", "cannot find value `ADC_MAXI`"),
        ("event.Sampel = '..9'", "`Event` has no part `Sampel`; it has: Sample,"),
        ("event = '..=ADC_MAX'", "in one `i8` of it, the range does not fit"),
    ] {
        project.write("sbst.toml", &format!("[functions.handle]\nbounds.{bound}"));
        project.sbst("generate --all").exits_with(2).says(words).says("sbst.toml:2");
    }
}
