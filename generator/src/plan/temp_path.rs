//! Declares the helper that gives a test a path in a temporary folder of its own.

use sbst::abi::TEST_FOLDER;

use crate::model::{CHANGES, Piece, Template};

/// Its name as a type. With no crate before it, it is no other type's.
pub const TEMP_PATH: &str = "::TempPath";

pub fn declaration() -> Template {
    let notation = format!(
        r#"struct $$ {{ root: $(path::PathBuf), path: $(path::PathBuf), given: $(collections::BTreeMap)<$(path::PathBuf), $(vec::Vec)<u8>> }}

#[allow(dead_code)]
impl $$ {{
fn missing(name: &str) -> Self {{
let is_new = |root: &$(path::PathBuf)| match $(fs::create_dir)(root) {{
Err(error) if error.kind() == $(io::ErrorKind)::AlreadyExists => false,
result => result.map(|()| true).unwrap() }};
let names = (0..).map(|number| $[format]("{TEST_FOLDER}{{}}", number));
let mut roots = names.map(|name| $$().join(name));
let root = roots.find(is_new).unwrap();
Self {{ path: root.join(name), root, given: Default::default() }} }}

fn file(name: &str, contents: impl AsRef<[u8]>) -> Self {{ Self::missing(name).with_file(name, contents) }}

fn folder() -> Self {{
let mut folder = Self::missing("folder");
$(fs::create_dir)(&folder.path).unwrap();
folder.given.insert(folder.path.clone(), $(vec::Vec)::new());
folder }}

fn with_file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {{
let is_inside = self.path.is_dir();
let folder = if is_inside {{ &self.path }} else {{ &self.root }};
let file = folder.join(name);
$(fs::create_dir_all)(file.parent().unwrap()).unwrap();
$(fs::write)(&file, &contents).unwrap();
self.given.insert(file, contents.as_ref().into());
self }}

fn path(&self) -> &$(path::Path) {{ &self.path }}

fn {CHANGES}(&self) -> $(vec::Vec)<$(string::String)> {{
let name = |path: &$(path::Path)| {{ let path = path.strip_prefix(&self.root).unwrap();
path.to_string_lossy().replace('\\', "/") }};
let gone = self.given.keys().filter(|path| !path.exists());
let mut changes: $(vec::Vec)<_> = gone.map(|path| name(path) + " is removed").collect();
let mut pending = $[vec][self.root.clone()];
while let Some(folder) = pending.pop() {{
for entry in $(fs::read_dir)(folder).into_iter().flatten() {{
let path = entry.unwrap().path();
let is_given = self.given.keys().any(|it| it.starts_with(&path));
let name = name(&path);
match $(fs::read)(&path) {{
_ if path.is_symlink() => {{}}
Ok(bytes) if self.given.get(&path) == Some(&bytes) => {{}}
Ok(bytes) => changes.push(name + ": " + &$(string::String)::from_utf8_lossy(&bytes)),
Err(_) => {{ changes.extend((!is_given).then(|| name + "/")); pending.push(path); }} }} }} }}
changes.sort();
changes }}
}}

impl Drop for $$ {{ fn drop(&mut self) {{ let _ = $(fs::remove_dir_all)(&self.root); }} }}"#
    );
    let in_test = Template::new("$(env::temp_dir)", &[]);
    let in_harness = Template::text("crate::__sbst::harness::temp_dir");
    let (name, temp_dir) = (Piece::Declared.into(), Piece::Either { in_test, in_harness }.into());
    let declaration = Template::new(&notation, &[&name, &name, &temp_dir, &name]);
    let purpose = "A path in a temporary folder of its own, which is removed with it.";
    Template::declared(&TEMP_PATH[2..], purpose, declaration, false)
}

/// The function that adds a link to a temporary path's folder.
pub fn with_link() -> Template {
    let notation = "#[cfg(unix)]\nfn $$(folder: $$, name: &str, target: &str) -> $$ { \
        let link = folder.path().join(name); \
        $(fs::create_dir_all)(link.parent().unwrap()).unwrap(); \
        $(os::unix::fs::symlink)(target, link).unwrap(); folder }";
    let ty = declaration();
    let declaration = Template::new(notation, &[&Piece::Declared.into(), &ty, &ty]);
    Template::declared("with_unix_link", "Adds a symbolic link to a folder.", declaration, false)
}
