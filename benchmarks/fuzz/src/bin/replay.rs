//! Runs each input in a folder, and removes those that panic.

fn main() -> std::io::Result<()> {
    let harness = fuzz::harness();
    for entry in std::fs::read_dir(std::env::args_os().nth(1).expect("a folder of inputs"))? {
        let path = entry?.path();
        if !harness(&std::fs::read(&path)?) {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}
