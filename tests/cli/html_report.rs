//! The HTML report, in a real browser.

use std::os::unix::fs::MetadataExt;

use crate::project::Project;

const SOURCE: &str = "// </code></pre><script>document.title = 'run'</script><img src=x>
pub fn is_tag(text: &str, n: u8) -> bool {
    assert!(text != \"<b>\", \"no <i>bold</i>\");
    u32::from(n) > 300
}
";

fn project_with_a_page() -> Project {
    let project = Project::library(SOURCE);
    project.generate("--all --html out/report.html");
    project
}

#[test]
fn the_page_has_each_part_and_no_text_becomes_markup() {
    let page = project_with_a_page().read("out/report.html");
    for part in [
        "3 of 4 branches",
        "&lt;script&gt;",
        "no &lt;i&gt;bold",
        "<svg",
        "the closest input is",
        ", 255)",
        "crate_root::is_tag_panics",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    for markup in ["<script", "<img", "<link", "<i>bold", "://"] {
        assert!(!page.contains(markup), "{markup} in {page}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_shows_the_source_as_text_in_light_and_dark() {
    let project = project_with_a_page();
    let chromium = |arguments: &str| {
        let mut command = project.command("chromium");
        let profile = tempfile::tempdir().unwrap();
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
            --disable-component-update --disable-sync";
        command.args(quiet.split_whitespace()).args(arguments.split_whitespace());
        // Chromium refuses to start as root with its sandbox on.
        command.args((profile.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        project
            .finished(command.arg(project.path("out/report.html")).output().unwrap())
            .exits_with(0)
            .stdout
    };
    let document = chromium("--dump-dom");
    assert!(document.contains("<title>subject · sbst</title>"), "{document}");
    assert!(document.contains("&lt;img src=x&gt;") && !document.contains("<img"), "{document}");

    let [dark, light] = [0, 1].map(|scheme| {
        chromium(&format!(
            "--blink-settings=preferredColorScheme={scheme} --screenshot=out/page.png"
        ));
        std::fs::read(project.path("out/page.png")).unwrap()
    });
    assert!(dark != light);
}
