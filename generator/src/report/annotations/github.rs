//! Annotations as GitHub's workflow commands, which a step prints to mark lines of a pull request.

use super::{Annotation, Annotations, Level};
use crate::util::with_slashes;

const TITLE: &str = "title=sbst%3A ";

pub fn github_annotations(annotations: &Annotations) -> String {
    annotations.all.iter().map(command).collect()
}

/// Whether a text has nothing but such commands.
pub fn is_annotations(text: &str) -> bool {
    text.lines().all(|line| line.starts_with("::") && line.contains(TITLE))
}

fn command(Annotation { rule, level, file, line, lines }: &Annotation) -> String {
    let name = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let file = escaped(&with_slashes(file));
    let file = file.replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{name} file={file},line={line},{TITLE}{}::{}\n",
        rule.title,
        escaped(&lines.join("\n"))
    )
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

#[cfg(unix)]
#[test]
fn no_text_ends_its_command_or_its_property() {
    let text = github_annotations(&super::awkward());
    assert_eq!(
        text,
        "::notice file=w/a/src/x%2Cy%3A é%25.rs,line=3,title=sbst%3A Likely bug::\
         f(\"%250A\\n::error::{0}\")%0A[a](https://example.com)\n"
    );
    assert!(is_annotations(&text) && !is_annotations("::error::mine"));
}
