//! Runs git on one repository, also from inside a hook.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::run;
use crate::os;

/// The mode of a submodule's entry.
pub const GITLINK: &str = "160000";

#[derive(Clone, Default)]
pub struct Repository {
    pub(super) top: PathBuf,
    /// The repository's git folder, if that cannot be found from the working tree.
    folder: Option<PathBuf>,
    /// The variables that tie git to one repository. A hook inherits them, and they hold only in
    /// the folder that the hook started in.
    local_variables: Vec<String>,
}

pub(super) fn path(bytes: &[u8]) -> &Path {
    os::path_from_bytes(bytes.strip_suffix(b"\n").unwrap_or(bytes))
}

impl Repository {
    pub(super) fn around(folder: &Path) -> Result<Self, String> {
        let inherited = |question| run(Command::new("git").args(["rev-parse", question]));
        let names = String::from_utf8_lossy(&inherited("--local-env-vars")?).into_owned();
        // Settings such as `safe.directory` hold for any repository.
        let names = names.lines().filter(|name| !name.starts_with("GIT_CONFIG"));
        let mut repository = Self {
            top: folder.into(),
            folder: None,
            local_variables: names.map(String::from).collect(),
        };
        repository.top = match repository.bytes(&["rev-parse", "--show-toplevel"]) {
            Ok(top) => path(&top).into(),
            Err(_) if std::env::var_os("GIT_DIR").is_some() => {
                repository.folder = Some(path(&inherited("--absolute-git-dir")?).into());
                path(&inherited("--show-toplevel")?).into()
            }
            Err(said) => return Err(said),
        };
        Ok(repository)
    }

    pub(super) fn submodule(&self, top: PathBuf) -> Self {
        Self { top, folder: None, ..self.clone() }
    }

    pub(super) fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>, String> {
        run(self.git().args(arguments))
    }

    pub(super) fn git(&self) -> Command {
        let mut git = Command::new("git");
        for name in &self.local_variables {
            git.env_remove(name);
        }
        if let Some(folder) = &self.folder {
            git.env("GIT_DIR", folder).env("GIT_WORK_TREE", &self.top);
        }
        git.env("GIT_OPTIONAL_LOCKS", "0").current_dir(&self.top);
        git
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim().into())
    }

    pub(super) fn commit(&self, revision: &str) -> Result<String, String> {
        self.ask(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said == "true")
    }
}
