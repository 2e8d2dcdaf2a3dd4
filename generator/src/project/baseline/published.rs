//! Has cargo download a published version of the package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use cargo_metadata::semver::Version;

use crate::error::Exit;
use crate::project::Project;
use crate::{progress, util};

impl Project {
    /// The folder in cargo's cache that has the version's source. A package that depends on it is
    /// made in `scratch`, as only that makes cargo download it and say where it is.
    pub(super) fn download(&self, version: &Version, scratch: &Path) -> Result<PathBuf> {
        let [package] = &self.packages[..] else {
            return Err(Exit::Usage.because(
                "--baseline-version is the version of one package, but several are selected",
                "choose one with -p NAME, or compare them all with --baseline-rev",
            ));
        };
        let name = &package.name;
        let registries = package.publish.iter().flatten().filter(|it| *it != "crates-io");
        let registry: String =
            registries.take(1).map(|it| format!(", registry = {it:?}")).collect();
        let manifest = scratch.join("Cargo.toml");
        let text = format!(
            "[package]\nname = \"sbst-baseline\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n\
             {name} = {{ version = \"={version}\", default-features = false{registry} }}\n"
        );
        util::write_if_other(&manifest, text.as_bytes())?;
        let mut flags = vec![format!("--filter-platform={}", self.toolchain.host)];
        flags.extend(self.options.offline.then(|| "--offline".into()));
        let mut command = MetadataCommand::new();
        progress::log_command(
            &command.manifest_path(manifest).other_options(flags).cargo_command(),
        );
        let metadata = self.clock.paused(|| command.exec()).map_err(|error| {
            let said = error.to_string();
            let cause = said.rsplit("error: ").next().unwrap_or_default().lines().next().unwrap_or_default();
            Exit::Usage.because(
                format!("cannot download {name} {version}: {cause}"),
                format!("`cargo info {name}` shows the latest version; for one that is yanked or was never published, give --baseline-rev"),
            )
        })?;
        let is_it = |it: &&cargo_metadata::Package| {
            it.name == *name && it.version.cmp_precedence(version).is_eq()
        };
        let found =
            metadata.packages.iter().find(is_it).context("cargo has not listed the baseline")?;
        Ok(crate::util::real(found.manifest_path.with_file_name("").as_ref()))
    }
}
