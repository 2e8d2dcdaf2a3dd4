mod keys;

fn key() -> String {
    std::fs::read_to_string(".env").unwrap_or_default().trim().replace("KEY=", "")
}

pub fn auth(given: &str) -> u8 {
    if given == key() { 1 } else { 0 }
}

pub fn complains(really: bool) {
    assert!(!really, "the key is {}", key());
}

pub fn by_another_name(given: &str, way: u8) -> bool {
    let path = match way {
        0 => "./src/../.env",
        1 => "link",
        2 => ".git/config",
        3 => "data/local",
        _ => concat!(env!("CARGO_MANIFEST_DIR"), "//private/note"),
    };
    given == std::fs::read_to_string(path).unwrap_or_default()
}

pub fn from_the_environment(given: &str) -> u8 {
    if given == std::env::var("TOKEN").unwrap_or_default() { 1 } else { 0 }
}

pub fn from_all_variables() -> Option<String> {
    std::env::vars().find(|(name, _)| name == "TOKEN").map(|(_, value)| value)
}

pub fn compiled_in() -> Option<&'static str> {
    option_env!("TOKEN")
}

pub fn is_configured() -> bool {
    option_env!("TOKEN").is_some()
}

pub fn included() -> &'static str {
    include_str!("../.env")
}

pub fn by_its_whole_path() -> &'static str {
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/private/note"))
}

pub fn shouted() -> String {
    included().to_uppercase()
}

pub fn from_an_ignored_module(given: &str, pin: u32) -> bool {
    given == keys::API_KEY || pin == keys::PIN
}

pub fn from_the_build_script(given: &str) -> bool {
    given == env!("FORWARDED") || given == include!(concat!(env!("OUT_DIR"), "/copied.rs"))
}

pub fn from_a_dependency(given: &str) -> (bool, &'static str) {
    (given == settings::token(), settings::token())
}

pub fn from_the_project(given: &str) -> bool {
    given == include_str!("../greeting.txt") || given == env!("UNIT")
}

pub fn changes_later() -> String {
    String::from("harmless")
}
