//! What Landlock allows, where the kernel has it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    Scope, path_beneath_rules,
};

/// Forbids all connections and signals, and all writes but those in `scratch`. With a list, no other
/// file can be read either. Returns whether the kernel enforces it.
pub fn restrict(readable: Option<Vec<PathBuf>>, scratch: Option<&Path>) -> bool {
    let enforce = || -> Result<RulesetStatus> {
        let abi = ABI::V6;
        let mut handled = AccessFs::from_write(abi);
        if readable.is_some() {
            handled |= AccessFs::ReadFile;
        }
        let ruleset = Ruleset::default().handle_access(handled)?;
        let ruleset =
            ruleset.handle_access(AccessNet::from_all(abi))?.scope(Scope::from_all(abi))?;
        let rules = path_beneath_rules(readable.iter().flatten(), AccessFs::ReadFile);
        let rules = rules.chain(path_beneath_rules(scratch, handled));
        Ok(ruleset.create()?.add_rules(rules)?.restrict_self()?.ruleset)
    };
    enforce().is_ok_and(|status| status != RulesetStatus::NotEnforced)
}

/// A rule can only allow, so this lists all that lies beside the way to each hidden path.
pub fn readable(hidden: &[PathBuf], excepted: &Path) -> Vec<PathBuf> {
    let closed: BTreeSet<&Path> = hidden.iter().flat_map(|path| path.ancestors()).collect();
    let hidden: BTreeSet<&Path> = hidden.iter().map(PathBuf::as_path).collect();
    let is_open = |folder: &&&Path| folder.ancestors().all(|above| !hidden.contains(above));
    let ways = closed.iter().filter(is_open);
    let entries = ways.flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    // A rule for a link would be one for whatever it leads to.
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
    let beside = entries.map(|entry| entry.path()).filter(|path| !closed.contains(path.as_path()));
    let root = closed.is_empty().then(|| "/".into());
    beside.chain(root).chain([excepted.into()]).collect()
}
