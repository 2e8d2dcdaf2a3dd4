//! The files that git ignores, which a fresh clone lacks and which may hold secrets.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::util::real;

/// `.env` files hold secrets by convention, so they count as ignored unless they are committed.
const ENV_FILES: [&str; 2] = ["--exclude=.env", "--exclude=.env.*"];

/// The files of one project.
pub struct Tree {
    pub root: PathBuf,
    /// A folder stands for all that is in it. No path has a link in it.
    pub ignored: Vec<PathBuf>,
}

impl Tree {
    /// The tree of the repository that has a package. Without a repository, the `.gitignore` files
    /// in the `workspace` still count, and an empty repository is made in `scratch` to read them.
    pub fn around(package: &Path, workspace: &Path, scratch: &Path) -> Self {
        let package = real(package);
        let in_repository = git(&package, &["rev-parse".as_ref(), "--show-toplevel".as_ref()])
            .and_then(|top| Self::list(real(top.trim_end_matches('\n').as_ref()), &[]))
            // A repository that ignores the package itself is some other project's.
            .filter(|tree| !tree.ignores(&package.join("Cargo.toml")));
        let root =
            Some(real(workspace)).filter(|root| package.starts_with(root)).unwrap_or(package);
        let on_its_own = || {
            git(
                &root,
                &["init".as_ref(), "--bare".as_ref(), "--template=".as_ref(), scratch.as_ref()],
            )?;
            Self::list(
                root.clone(),
                &["--git-dir".as_ref(), scratch.as_ref(), "--work-tree=.".as_ref()],
            )
        };
        in_repository.or_else(on_its_own).unwrap_or_else(|| Self::without_git(root))
    }

    fn list(root: PathBuf, options: &[&OsStr]) -> Option<Self> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let words = list.into_iter().chain(ENV_FILES).map(OsStr::new);
        let names = git(&root, &options.iter().copied().chain(words).collect::<Vec<_>>())?;
        let paths = names
            .split_terminator('\0')
            .chain([".git"])
            .map(|name| root.join(name).components().collect());
        let mut ignored: Vec<_> = paths.collect();
        // The list stops at a submodule.
        let modules = ["config", "-z", "--file=.gitmodules", "--get-regexp", r"\.path$"];
        let modules =
            root.join(".gitmodules").exists().then(|| git(&root, &modules.map(OsStr::new)));
        for entry in modules.flatten().unwrap_or_default().split_terminator('\0') {
            let folder = root.join(entry.split_once('\n').unwrap_or_default().1);
            if folder != root && folder.join(".git").exists() {
                ignored.extend(Self::list(folder, &[]).into_iter().flat_map(|tree| tree.ignored));
            }
        }
        Some(Self { ignored, root })
    }

    /// Without git nothing tells what is ignored, so every name that starts with a dot counts.
    fn without_git(root: PathBuf) -> Self {
        let entries = root.read_dir().into_iter().flatten().flatten();
        let dotted = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
        Self { ignored: dotted.map(|entry| entry.path()).collect(), root }
    }

    pub fn ignores(&self, real_path: &Path) -> bool {
        self.ignored.iter().any(|ignored| real_path.starts_with(ignored))
    }
}

/// What git printed, if it succeeded.
fn git(folder: &Path, arguments: &[&OsStr]) -> Option<String> {
    let mut git = Command::new("git");
    // A hook is told where its repository is, in terms that hold only in the hook's own folder.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"] {
        git.env_remove(name);
    }
    let printed = super::run(git.current_dir(folder).args(arguments)).ok()?;
    Some(String::from_utf8_lossy(&printed).into())
}
