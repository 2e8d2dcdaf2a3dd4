pub struct Key(u64, &'static str);

impl Key {
    pub fn is_weak(&self) -> bool {
        if self.0 < 10 { true } else { false }
    }

    /// A factory in the test code has this name too.
    pub fn key(&self) -> u64 {
        self.0
    }

    pub fn pepper(&self) -> &str {
        self.1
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

pub fn is_east<Z: tokens::Zone>(zone: Z) -> bool {
    if zone.offset() > 0 { true } else { false }
}

#[cfg(feature = "more")]
pub fn more() {}

#[cfg(test)]
pub(crate) mod support;
