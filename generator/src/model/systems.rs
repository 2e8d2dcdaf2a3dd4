//! The systems on which a generated test is meant to pass.

use std::env::consts::{ARCH, FAMILY, OS};

pub struct System {
    os: &'static str,
    family: &'static str,
    arch: &'static str,
    vendor: &'static str,
    env: &'static str,
}

pub static SYSTEMS: [System; 6] = {
    const fn system(
        os: &'static str,
        [family, vendor, env]: [&'static str; 3],
        is_arm: bool,
    ) -> System {
        System { os, family, arch: if is_arm { "aarch64" } else { "x86_64" }, vendor, env }
    }
    let (linux, macos, windows) =
        (["unix", "unknown", "gnu"], ["unix", "apple", ""], ["windows", "pc", "msvc"]);
    [
        system("linux", linux, false),
        system("linux", linux, true),
        system("macos", macos, false),
        system("macos", macos, true),
        system("windows", windows, false),
        system("windows", windows, true),
    ]
};

impl System {
    /// Whether an option such as `target_os="linux"` is set, if that depends on the system alone.
    pub fn has(&self, option: &str) -> Option<bool> {
        let (key, value) = option.split_once('=').unwrap_or(("", option));
        let own = match key {
            "" if ["unix", "windows"].contains(&value) => self.family,
            "target_family" => self.family,
            "target_os" => self.os,
            "target_arch" => self.arch,
            "target_vendor" => self.vendor,
            "target_env" => self.env,
            _ => return None,
        };
        Some(own == value.trim_matches('"'))
    }
}

/// Some of the [`SYSTEMS`], with the one that sbst runs on. The default is all of them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Systems {
    lacks: [bool; 6],
}

impl Systems {
    /// Those that have the same value as this one.
    pub fn like_this_one<T: PartialEq>(values: [T; 6]) -> Self {
        let own = SYSTEMS.iter().position(|it| (it.os, it.arch) == (OS, ARCH));
        Self { lacks: values.each_ref().map(|value| own.is_some_and(|own| *value != values[own])) }
    }

    pub fn of_this_family() -> Self {
        Self::like_this_one(SYSTEMS.each_ref().map(|it| it.family))
    }

    pub fn with_this_os() -> Self {
        Self::like_this_one(SYSTEMS.each_ref().map(|it| it.os))
    }

    pub fn and(self, other: Self) -> Self {
        Self { lacks: std::array::from_fn(|at| self.lacks[at] || other.lacks[at]) }
    }

    /// Also has each other processor under the same operating systems.
    pub fn on_any_processor(self) -> Self {
        let lacks = |os| {
            SYSTEMS
                .iter()
                .zip(self.lacks)
                .any(|(it, lacks)| lacks && (it.os, it.arch) == (os, ARCH))
        };
        Self { lacks: SYSTEMS.each_ref().map(|it| lacks(it.os)) }
    }

    /// The plainest `cfg` predicates that together hold on none but these.
    pub fn gates(self) -> Vec<String> {
        let lacking =
            || SYSTEMS.iter().zip(self.lacks).filter(|(_, lacks)| *lacks).map(|(it, _)| it);
        let needs_the_arch = lacking().any(|it| it.os == OS);
        let others = || lacking().filter(|it| !needs_the_arch || it.arch == ARCH);
        let system = match others().any(|it| it.family == FAMILY) {
            true => Some(format!("target_os = \"{OS}\"")),
            false => others().next().map(|_| FAMILY.into()),
        };
        system
            .into_iter()
            .chain(needs_the_arch.then(|| format!("target_arch = \"{ARCH}\"")))
            .collect()
    }
}
