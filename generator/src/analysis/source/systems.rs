//! Which systems have a function, and on which its code is the same as here.

use std::path::Path;

use super::{FunctionSpot, Sources};
use crate::model::{Place, Systems};

impl Sources {
    /// The systems that are sure to have the function around a place.
    pub fn systems_with(&self, place: &Place) -> Systems {
        let own = self.function_around(place).map(|it| it.systems).unwrap_or_default();
        own.and(self.systems_with_file(&place.file))
    }

    /// Those of them on which no part of that function is another.
    pub fn systems_with_the_same(&self, place: &Place) -> Systems {
        let Some(function) = self.function_around(place) else { return self.systems_with(place) };
        let file = &self.files[&place.file];
        let code = &file.text[function.extent.clone()];
        let asks =
            ["env::consts::", "consts::OS", "consts::FAMILY"].iter().any(|it| code.contains(it));
        let inside = file.conditions.iter().filter(|(at, _)| function.extent.contains(at));
        let inside = inside.map(|(_, systems)| *systems).chain(asks.then(Systems::with_this_os));
        inside.fold(self.systems_with(place), Systems::and)
    }

    /// Whether the function around a place names a path's type or separator.
    pub fn handles_paths(&self, place: &Place) -> bool {
        self.function_around(place).is_some_and(|function| {
            let code = &self.files[&place.file].text[function.extent.clone()];
            let mut words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.any(|it| ["Path", "PathBuf"].contains(&it) || it.starts_with("MAIN_SEPARATOR"))
        })
    }

    fn function_around(&self, place: &Place) -> Option<&FunctionSpot> {
        self.files.get(&place.file)?.functions.iter().find(|it| it.lines.contains(&place.line))
    }

    /// A module's files are known by their names, and are below the file that declares it.
    fn systems_with_file(&self, file: &Path) -> Systems {
        let declarations = self.files.iter().flat_map(|(path, declarer)| {
            let below = path.parent().and_then(|folder| file.strip_prefix(folder).ok());
            let names = below.map(|it| it.with_extension("")).unwrap_or_default();
            let is_above = move |(name, _): &&(String, _)| names.iter().any(|it| *it == **name);
            declarer.declared_modules.iter().filter(is_above)
        });
        declarations.map(|(_, systems)| *systems).fold(Systems::default(), Systems::and)
    }
}
