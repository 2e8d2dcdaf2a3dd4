//! A copy of every file that a crate is made from, each under its own absolute path.
//!
//! So `#[path]` and `include_str!` still resolve, wherever they point. rustc maps the names back,
//! so `file!()`, panics and errors speak of the user's own files.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::invocation::Invocation;
use crate::util;

pub struct Mirror {
    folder: PathBuf,
    /// The hash of each file that has been written.
    hashes: RefCell<BTreeMap<PathBuf, u64>>,
}

impl Mirror {
    pub fn new(folder: PathBuf, invocation: &Invocation) -> Result<Self> {
        util::fresh_folder(&folder)?;
        let mirror = Self { folder, hashes: RefCell::default() };
        for input in invocation.inputs.iter().filter(|input| input.is_file()) {
            let contents = match invocation.substitutes.files.get(&util::normalise(input)) {
                Some(substitute) => substitute.clone(),
                None => std::fs::read(input)
                    .with_context(|| format!("cannot read {}", input.display()))?,
            };
            mirror.write(input, contents)?;
        }
        Ok(mirror)
    }

    pub fn path(&self, original: &Path) -> PathBuf {
        Self::path_in(&self.folder, original)
    }

    /// The path of a file in a copy that is in this folder.
    pub fn path_in(folder: &Path, original: &Path) -> PathBuf {
        folder.join(util::without_root(original))
    }

    /// The file that a path in the copy stands for.
    pub fn original(folder: &Path, copy: &Path) -> PathBuf {
        copy.strip_prefix(folder).map_or(copy.into(), util::with_root)
    }

    pub fn write(&self, original: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
        self.hashes.borrow_mut().insert(util::normalise(original), util::stable_hash(&contents));
        util::write(&self.path(original), contents)
    }

    /// A hash of all the files.
    pub(super) fn digest(&self) -> u64 {
        util::stable_hash(format!("{:?}", self.hashes.borrow()))
    }

    /// rustc as it was invoked, but on the copy.
    pub fn rustc(&self, invocation: &Invocation) -> Command {
        let remap = |original: &Path, to: &Path| {
            let from = PathBuf::from_iter(self.path(original).components());
            OsString::from_iter([
                "--remap-path-prefix=".as_ref(),
                from.as_os_str(),
                "=".as_ref(),
                to.as_ref(),
            ])
        };
        let mut rustc = invocation.rustc();
        rustc.arg(self.path(&invocation.folder.join(&invocation.root)));
        let files = self.hashes.borrow();
        let roots = BTreeSet::from_iter(files.keys().map(|file| util::root_of(file)));
        rustc.args(roots.into_iter().map(|root| remap(root, root)));
        if invocation.root.is_relative() {
            rustc.arg(remap(&invocation.folder, Path::new("")));
        }
        rustc
    }
}
