//! Hands out the edits in waves, the likeliest first, as one program can hold only so many.

use std::collections::{BTreeSet, VecDeque};

use super::suspicion::Suspicion;
use crate::edits::{Code, Edit, EditId};

/// The size of a wave, in which each arm counts once, and again for each so many of its bytes.
const SIZE: usize = 900;
const BYTES: usize = 300;

pub struct Waves(VecDeque<EditId>);

impl Waves {
    pub fn new(edits: &[Edit], suspicion: &Suspicion) -> Self {
        let priority = |id: &EditId| suspicion.of(edits[id.0].location) * edits[id.0].kind.weight();
        let mut ids = Vec::from_iter((0..edits.len()).map(EditId));
        ids.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        Self(ids.into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn next(&mut self, code: &Code, edits: &[Edit]) -> BTreeSet<EditId> {
        let (mut wave, mut size) = (BTreeSet::new(), 0);
        while size < SIZE
            && let Some(id) = self.0.pop_front()
        {
            if code.parses(&edits[id.0]) {
                size += code.arms_of(&edits[id.0]) * (1 + edits[id.0].bulk() / BYTES);
                wave.insert(id);
            }
        }
        wave
    }
}
