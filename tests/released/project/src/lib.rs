pub fn classify(x: i32, y: i32) -> &'static str {
    if x > 100 {
        if y == x - 50 {
            return "target";
        }
    }
    "other"
}

pub fn share(total: u32, people: u32) -> u32 {
    total / people
}

pub fn strict(n: u8) -> u8 {
    assert!(n != 13, "unlucky");
    n
}

pub struct Email(String);

pub fn any_email(user: u8) -> Email {
    Email(format!("user{user}@example.com"))
}

pub fn greet(to: &Email) -> String {
    if to.0.starts_with("user7@") { "Hello again".into() } else { format!("Hello {}", to.0) }
}

pub fn day_of_year(month: u32, day: u32) -> u32 {
    if month > 6 { 181 + (month - 7) * 30 + day } else { (month - 1) * 30 + day }
}

pub fn any_word(is_long: bool) -> String {
    if is_long { "elephant" } else { "ant" }.into()
}

pub fn shout(word: &str) -> String {
    if word.len() > 3 { word.to_uppercase() } else { format!("{word}!") }
}

fn is_small(n: u8) -> bool {
    n < 10
}

pub fn legacy(n: u8) -> bool {
    is_small(n)
}

pub fn narrow(n: u8) -> bool {
    u32::from(n) > 300
}

pub fn tidy(really: bool) -> bool {
    really && std::fs::remove_file("nothing").is_ok()
}

pub fn pointer(at: *const u8) -> bool {
    at.is_null()
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Lift {
    floor: u8,
}

impl Lift {
    pub fn go(&mut self, is_up: bool) {
        if self.floor > 3 {
            self.floor = 0;
        } else if is_up && self.floor < 3 {
            self.floor += 1;
        } else if !is_up && self.floor > 0 {
            self.floor -= 1;
        }
    }

    pub fn is_low(&self) -> bool {
        self.floor < 3
    }
}

#[cfg(test)]
#[path = "sbst_tests/lib_rs/mod.rs"]
mod sbst_tests;
