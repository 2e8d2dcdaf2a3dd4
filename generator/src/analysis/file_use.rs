//! Finds what a crate's code expects of the files that it is given.

use super::source::Sources;

/// How code names the file system.
const FILES: [&str; 8] = [
    "fs::",
    "File::",
    "OpenOptions",
    ".exists()",
    ".is_file()",
    ".is_dir()",
    ".metadata()",
    ".read_dir()",
];
const LINKS: [&str; 3] = ["symlink", "read_link", "follow_links"];
const USUAL_EXTENSIONS: [&str; 14] = [
    "conf", "csv", "gz", "html", "ini", "json", "log", "md", "ron", "rs", "toml", "xml", "yaml",
    "yml",
];
const MOST_NAMES: usize = 16;

pub struct FileUse {
    /// The names that the code or its examples give to files. Each stays inside its folder.
    pub names: Vec<String>,
    /// Whether it tells links from other files.
    pub has_links: bool,
}

impl FileUse {
    /// There is none for a crate that can do nothing with a path but look at its text.
    pub fn find(sources: &Sources, has_dependencies: bool) -> Option<Self> {
        let mut texts = sources.files.values().map(|file| &file.text);
        (texts.clone().any(|text| names_files(text)) || has_dependencies).then_some(())?;
        let mut found: Vec<_> = sources
            .strings()
            .filter_map(|(text, line)| {
                Some((line.trim_start().starts_with("//"), name(text, line)?))
            })
            .collect();
        // A name in the code matters more than one in an example.
        found.sort_by_key(|(is_an_example, _)| *is_an_example);
        let mut names = Vec::new();
        for (_, name) in found {
            names.extend((!names.contains(&name) && names.len() < MOST_NAMES).then_some(name));
        }
        Some(Self {
            names,
            has_links: texts.any(|text| LINKS.iter().any(|word| text.contains(word))),
        })
    }
}

pub(super) fn names_files(code: &str) -> bool {
    FILES.iter().any(|word| code.contains(word))
}

/// The name of a file that a string in this line stands for.
fn name(text: String, line: &str) -> Option<String> {
    let is_plain = |part: &str| {
        part.contains(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_extension = |end: &str| {
        end.len() <= 5
            && end.starts_with(|c: char| c.is_ascii_lowercase())
            && end.chars().all(|c| c.is_ascii_alphanumeric())
    };
    text.split('/').all(is_plain).then_some(())?;
    let follows = |call: &str| line.contains(&format!("{call}(\"{text}\""));
    match text.rsplit_once('.') {
        Some(("", end)) if follows("ends_with") && is_extension(end) => Some(format!("a{text}")),
        Some((_, end)) if is_extension(end) => Some(text),
        _ if follows(".join") => Some(text),
        _ => {
            let is_meant = line.contains("extension") || USUAL_EXTENSIONS.contains(&text.as_str());
            (is_meant && is_extension(&text)).then(|| format!("a.{text}"))
        }
    }
}

#[test]
fn a_name_never_leads_out_of_its_folder() {
    let found = |text: &str| name(text.into(), &format!("dir.join({text:?})"));
    for text in ["settings.toml", ".env", "logs", "conf/app.json"] {
        assert_eq!(found(text).as_deref(), Some(text));
    }
    assert!(
        ["../a.txt", "/etc/a.conf", "a/../b.txt", "", "1.5"].iter().all(|it| found(it).is_none())
    );
    assert_eq!(name("json".into(), "if extension == \"json\"").as_deref(), Some("a.json"));
}
