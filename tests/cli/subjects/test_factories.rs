pub struct Key(u64);

impl Key {
    pub fn is_weak(&self) -> bool {
        if self.0 < 10 { true } else { false }
    }
}

pub trait Source {
    const NAME: &'static str;
    fn level(&self) -> u8;
}

pub fn is_loud(source: impl Source) -> bool {
    if source.level() == 200 { true } else { false }
}

pub fn is_spent(token: &tokens::Token) -> bool {
    if token.0 == 5 { true } else { false }
}

pub fn is_even(number: u8) -> bool {
    if number % 2 == 0 { true } else { false }
}

#[cfg(test)]
pub(crate) mod support;
