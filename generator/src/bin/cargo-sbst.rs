//! The `cargo sbst` command.

fn main() -> std::process::ExitCode {
    cargo_sbst::main()
}
