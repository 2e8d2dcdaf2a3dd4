//! What the generator tells a library or a test program as it starts.

use std::path::PathBuf;

use crate::abi::Datum;

/// The status with which the guard ends a test program that tries what it must not.
pub const REFUSED: i32 = 213;

/// How a library or a program is to run.
#[derive(Debug, Default, PartialEq)]
pub struct Setup {
    /// Each place where it keeps the address of a function that it imports.
    pub imports: Vec<Import>,
    /// The folder in which tests may have temporary ones.
    pub scratch: Option<PathBuf>,
    /// What may be read, if the guard is to check the calls of the imported functions.
    pub guard: Option<Package>,
}

/// An entry of an import table.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// The function's name, as C has it.
    pub name: String,
    /// The entry's distance in memory from the header of the library or the program.
    pub offset: u64,
}

/// The files of the package under test. No path has a link in it.
#[derive(Debug, PartialEq)]
pub struct Package {
    /// The package's root.
    pub folder: PathBuf,
    /// The files and folders that must not be read.
    pub hidden: Vec<PathBuf>,
}

impl Import {
    /// Whether it is a Rust function. The standard library is then a shared one, whose own calls of the
    /// system pass through no table of the importer's.
    pub fn is_rusts(&self) -> bool {
        self.name.starts_with("_ZN3std") || self.name.starts_with("_RN")
    }
}

impl Package {
    /// Whether a search may read a path. It may not read a folder that holds something hidden, as
    /// that would show the hidden name.
    pub fn shows(&self, path: &std::path::Path) -> bool {
        path.starts_with(&self.folder)
            && !self.hidden.iter().any(|one| path.starts_with(one) || one.starts_with(path))
    }
}

impl Setup {
    /// The bytes that [`decode`](Self::decode) reads.
    pub fn encode(&self) -> Vec<u8> {
        let import = |Import { name, offset }: &Import| {
            Datum::List(vec![Datum::Text(name.clone()), Datum::Unsigned((*offset).into())])
        };
        let path = |path: &PathBuf| Datum::Text(path.to_string_lossy().into());
        let guarded = self.guard.iter().flat_map(|it| [&it.folder].into_iter().chain(&it.hidden));
        let mut bytes = Vec::new();
        Datum::List(vec![
            Datum::List(self.imports.iter().map(import).collect()),
            Datum::List(self.scratch.iter().map(path).collect()),
            Datum::List(guarded.map(path).collect()),
        ])
        .encode(&mut bytes);
        bytes
    }

    /// The setup that some bytes stand for, unless they are damaged.
    pub fn decode(mut bytes: &[u8]) -> Option<Self> {
        let import = |datum: &Datum| match datum.parts() {
            [Datum::Text(name), Datum::Unsigned(offset)] => {
                Some(Import { name: name.clone(), offset: *offset as u64 })
            }
            _ => None,
        };
        let paths = |list: &Datum| -> Option<Vec<PathBuf>> {
            let path = |it: &Datum| if let Datum::Text(it) = it { Some(it.into()) } else { None };
            list.parts().iter().map(path).collect()
        };
        let whole = Datum::decode(&mut bytes)?;
        let [imports, scratch, guarded] = whole.parts() else { return None };
        let mut guarded = paths(guarded)?.into_iter();
        Some(Self {
            imports: imports.parts().iter().map(import).collect::<Option<_>>()?,
            scratch: paths(scratch)?.pop(),
            guard: guarded.next().map(|folder| Package { folder, hidden: guarded.collect() }),
        })
    }
}

#[test]
fn a_setup_reads_back_whole_or_not_at_all() {
    let setup = Setup {
        imports: vec![Import { name: "open".into(), offset: 4096 }],
        scratch: Some("/tmp/a".into()),
        guard: Some(Package { folder: "/p".into(), hidden: vec!["/p/.env".into()] }),
    };
    let bytes = setup.encode();
    assert_eq!(Setup::decode(&bytes[..bytes.len() - 1]), None);
    assert_eq!(Setup::decode(&bytes), Some(setup));
    assert_eq!(Setup::decode(&Setup::default().encode()), Some(Setup::default()));
}
