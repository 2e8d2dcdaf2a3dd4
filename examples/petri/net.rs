//! A place/transition net. What each transition reads and writes is known, so it can be reduced.

use sbst_search::sweep::{Measure, Structure};

/// The tokens on each place.
pub type Marking = Vec<u16>;

/// A transition's arcs, as a place for each token that it takes and gives.
pub struct Transition {
    pub takes: Vec<usize>,
    pub gives: Vec<usize>,
}

pub struct Net {
    pub first: Marking,
    transitions: Vec<Transition>,
    /// For each place, the transitions that add to it.
    producers: Vec<Vec<usize>>,
    rivals: Vec<Vec<usize>>,
}

fn weight(arcs: &[usize], place: usize) -> i64 {
    arcs.iter().filter(|&&to| to == place).count() as i64
}

impl Transition {
    fn change(&self, place: usize) -> i64 {
        weight(&self.gives, place) - weight(&self.takes, place)
    }

    fn can_disable(&self, other: &Self) -> bool {
        other.takes.iter().any(|&place| self.change(place) < 0)
    }
}

impl Net {
    pub fn new(first: Marking, transitions: Vec<Transition>) -> Self {
        let those = |test: &dyn Fn(&Transition) -> bool| {
            (0..transitions.len()).filter(|&at| test(&transitions[at])).collect()
        };
        let producers = (0..first.len()).map(|place| those(&|one| one.change(place) > 0)).collect();
        let rivals_of =
            |one: &Transition| those(&|other| one.can_disable(other) || other.can_disable(one));
        let rivals = transitions.iter().map(rivals_of).collect();
        Self { first, transitions, producers, rivals }
    }

    /// The marking after a transition, or `None` if the transition is not enabled.
    pub fn fire(&self, marking: &Marking, transition: usize) -> Option<Marking> {
        self.obstacles(marking, transition).next().is_none().then(|| {
            let Transition { takes, gives } = &self.transitions[transition];
            let mut next = marking.clone();
            takes.iter().for_each(|&place| next[place] -= 1);
            gives.iter().for_each(|&place| next[place] += 1);
            next
        })
    }

    /// The progress measure that follows from the net's incidence matrix.
    pub fn measure(&self) -> Measure {
        let column =
            |one: &Transition| (0..self.first.len()).map(|place| one.change(place)).collect();
        Measure::of_changes(&Vec::from_iter(self.transitions.iter().map(|one| (column(one), 1))), 1)
    }
}

impl Structure for Net {
    type State = Marking;

    fn transitions(&self) -> usize {
        self.transitions.len()
    }

    fn rivals(&self, transition: usize) -> &[usize] {
        &self.rivals[transition]
    }

    fn obstacles(&self, marking: &Marking, transition: usize) -> impl Iterator<Item = &[usize]> {
        let takes = &self.transitions[transition].takes;
        let lacking =
            takes.iter().filter(|&&place| i64::from(marking[place]) < weight(takes, place));
        lacking.map(|&place| &self.producers[place][..])
    }
}
