use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub fn first_line(path: &Path) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    if text.starts_with("#!") { None } else { text.lines().next().map(String::from) }
}

pub fn save(path: impl AsRef<Path>, count: u8) -> io::Result<()> {
    let draft = path.as_ref().with_extension("tmp");
    let mut file = fs::File::create(&draft)?;
    if count > 9 { write!(file, "many")? } else { write!(file, "{count}")? }
    file.sync_all()?;
    fs::rename(draft, path)
}

pub fn has_index(dir: &str) -> u8 {
    if Path::new(dir).join("index.html").is_file() { 1 } else { 0 }
}

pub fn is_empty(mut file: fs::File) -> u8 {
    if let Ok(0) = file.read(&mut [0]) { 1 } else { 0 }
}

pub fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names: Vec<_> = entries.map(|it| it.file_name().to_string_lossy().into_owned()).collect();
    if names.len() > 2 { names } else { Vec::new() }
}

pub fn whereabouts(path: &Path) -> (bool, usize, u64) {
    let Ok(file) = path.metadata() else { return (false, 0, 0) };
    let age = file.modified().ok().and_then(|it| it.duration_since(std::time::UNIX_EPOCH).ok());
    (true, path.as_os_str().len(), age.unwrap_or_default().as_secs() / 86_400)
}

pub struct Store(PathBuf);

impl Store {
    pub fn open(root: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(root.join("data"))?;
        Ok(Self(root.join("data").canonicalize()?))
    }

    pub fn put(&mut self, key: u8) -> bool {
        let file = self.0.join(key.to_string());
        if file.exists() { false } else { fs::write(file, "kept").is_ok() }
    }
}

pub fn port() -> u16 {
    match env::var("APP_PORT").map(|text| text.parse()) {
        Ok(Ok(port)) if port >= 1024 => port,
        Ok(_) => 0,
        Err(_) => 8080,
    }
}

pub fn mark() -> bool {
    if env::var_os("APP_MARK").is_some() {
        return false;
    }
    unsafe { env::set_var("APP_MARK", "1") };
    true
}

pub fn is_set_up() -> u8 {
    if Path::new("app.conf").exists() { 1 } else { 0 }
}
