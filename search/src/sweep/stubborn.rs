//! Stubborn sets (Valmari, 1991), which leave out the orders of transitions that cannot matter.

/// What the transitions of a system read and write, known exactly. Transitions are numbered from
/// zero.
pub trait Structure {
    /// The system's type of state.
    type State;

    /// How many transitions there are.
    fn transitions(&self) -> usize;

    /// Every transition that can disable this one, that this one can disable, or with which it may
    /// give another state in the other order.
    fn rivals(&self, transition: usize) -> &[usize];

    /// For each condition of a transition that does not hold in a state, every transition that can
    /// help to make it hold. An enabled transition has no such condition.
    fn obstacles(&self, state: &Self::State, transition: usize) -> impl Iterator<Item = &[usize]>;
}

/// The enabled transitions of a small stubborn set. The list is empty only in a deadlock.
///
/// A search that fires only these reaches every deadlock that the full search does, and each path
/// that it finds is a real one. It says nothing of the states that it leaves out, so it cannot show
/// that an invariant holds, or that a transition never fires.
pub fn stubborn_set<S: Structure>(structure: &S, state: &S::State) -> Vec<usize> {
    let all = 0..structure.transitions();
    let is_enabled: Vec<_> =
        all.clone().map(|one| structure.obstacles(state, one).next().is_none()).collect();
    let mut best: Vec<_> = all.filter(|&one| is_enabled[one]).collect();
    for seed in best.clone() {
        if let Some(smaller) = closure(structure, state, &is_enabled, seed, best.len()) {
            best = smaller;
        }
    }
    best
}

/// The enabled transitions of the stubborn set around `seed`, if they are fewer than `bound`.
fn closure<S: Structure>(
    structure: &S,
    state: &S::State,
    is_enabled: &[bool],
    seed: usize,
    bound: usize,
) -> Option<Vec<usize>> {
    let mut is_in = vec![false; is_enabled.len()];
    let mut pending = vec![seed];
    let mut enabled = Vec::new();
    is_in[seed] = true;
    while let Some(transition) = pending.pop() {
        // Any one obstacle keeps a transition disabled, so Valmari's scapegoat is the obstacle that
        // adds the fewest transitions.
        let cost = |helpers: &&[usize]| {
            let new = || helpers.iter().filter(|&&one| !is_in[one]);
            (new().filter(|&&one| is_enabled[one]).count(), new().count())
        };
        let needed = structure.obstacles(state, transition).min_by_key(cost).unwrap_or_else(|| {
            enabled.push(transition);
            structure.rivals(transition)
        });
        if enabled.len() >= bound {
            return None;
        }
        pending.extend(needed.iter().filter(|&&one| !std::mem::replace(&mut is_in[one], true)));
    }
    Some(enabled)
}
