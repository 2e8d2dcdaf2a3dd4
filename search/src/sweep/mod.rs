//! Visits every reachable state of a system, and stores only some of them at a time.
//!
//! This is the sweep-line method of Christensen, Kristensen and Mailund (TACAS 2001), in the form
//! that allows any progress measure (Kristensen and Mailund, FME 2002). A state of least progress
//! is always expanded first, so a finished state that lies behind the whole front can be forgotten.
//! The target of a transition that lowers progress is stored for good, and starts a further sweep.
//! A poor measure therefore costs memory and time, but never a state.
//!
//! ```
//! use std::ops::ControlFlow;
//! use sbst_search::sweep::{Label, Sweep, System, Visit};
//!
//! /// Each transition moves one step to the east or to the north, on a board of 100 by 100.
//! struct Board;
//!
//! impl System for Board {
//!     type State = [u8; 2];
//!
//!     fn first_states(&mut self) -> Vec<(Label, [u8; 2])> {
//!         vec![(0, [0, 0])]
//!     }
//!
//!     fn expand(&mut self, &[x, y]: &[u8; 2], _: Option<Visit>, next: &mut Vec<(Label, [u8; 2])>) -> ControlFlow<()> {
//!         next.extend((x < 99).then_some((0, [x + 1, y])));
//!         next.extend((y < 99).then_some((1, [x, y + 1])));
//!         ControlFlow::Continue(())
//!     }
//!
//!     fn progress(&mut self, &[x, y]: &[u8; 2]) -> i64 {
//!         i64::from(x + y)
//!     }
//! }
//!
//! let mut sweep = Sweep::run(&mut Board, std::io::sink())?;
//! assert_eq!(sweep.count_states(&mut Board), Some(10_000));
//! assert_eq!(sweep.peak_stored(), 200);
//! # Ok::<(), std::io::Error>(())
//! ```

mod line;
mod measure;
mod sample;
mod stubborn;
mod system;
mod trail;

pub use line::Sweep;
pub use measure::Measure;
pub use stubborn::{Structure, stubborn_set};
pub use system::System;
pub use trail::{Label, Visit, path};
