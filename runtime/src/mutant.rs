//! The small changes that a switch in the probes can make to the code, each as a bug might.

macro_rules! changes {
    ($($variant:ident = $words:literal,)*) => {
        /// What a mutant does at its site.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Change {
            $(#[doc = $words] $variant,)*
        }

        impl Change {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// Describes the change, for reports.
            pub fn describe(self) -> &'static str {
                match self {
                    $(Self::$variant => $words,)*
                }
            }
        }
    };
}

changes! {
    True = "is always true",
    False = "is always false",
    AtEquality = "gives the other answer where its sides are equal",
    OffByOne = "gives the other answer where its sides are one apart",
    Skip = "never matches",
    Default = "returns a default value at once",
    One = "returns 1, true or `Some` at once",
    Add = "uses `+`",
    Subtract = "uses `-`",
    Multiply = "uses `*`",
    Divide = "uses `/`",
    Remainder = "uses `%`",
    And = "uses `&`",
    Or = "uses `|`",
    Xor = "uses `^`",
    ShiftLeft = "uses `<<`",
    ShiftRight = "uses `>>`",
    Omit = "loses its operator",
    Drop = "is left out",
    Neighbour = "is off by one",
    FirstSibling = "is its first sibling",
    SecondSibling = "is its second sibling",
    ThirdSibling = "is its third sibling",
    Derived = "tells apart any values that differ, as a derived one would",
    Unchanged = "returns its text unchanged",
}

impl Change {
    /// The changes that put another call in the place of one. After its first line, the text of the
    /// site has a line with the words for each.
    pub const SIBLINGS: [Self; 3] = [Self::FirstSibling, Self::SecondSibling, Self::ThirdSibling];
}

/// How many mutant numbers are reserved for each site.
pub const PER_SITE: u32 = Change::ALL.len() as u32;
/// The switch with which no mutant is on.
pub const OFF: u32 = 0;
/// The switch for a survey: no mutant is on, and the log lists each mutant that the run reaches.
pub const SURVEY: u32 = u32::MAX;

/// The number of a mutant, which is also the switch that turns it on.
pub fn number(site: u32, change: Change) -> u32 {
    1 + site * PER_SITE + change as u32
}

/// The numbers that the mutants of a site can have.
pub fn numbers(site: u32) -> impl Iterator<Item = u32> {
    Change::ALL.iter().map(move |&change| number(site, change))
}

/// The site and the change of the mutant with this number.
pub fn parts(number: u32) -> (u32, Change) {
    ((number - 1) / PER_SITE, Change::ALL[((number - 1) % PER_SITE) as usize])
}
