//! Helpers that know nothing of sbst.

mod clock;
mod edits;
mod files;
mod order;
mod roots;
mod stopwatch;
mod text;
mod threads;

pub use clock::{Clock, earliest, has_passed};
pub use edits::{Edit, apply_edits};
pub use files::{
    Stamp, fresh_folder, normalise, read_text, real, shown_path, stamp, with_slashes, write,
    write_atomically, write_if_other,
};
pub use order::{first_distinct, in_turns};
pub use roots::{root_of, with_root, without_root};
pub use stopwatch::Stopwatch;
pub use text::{
    are_successive, counted, line_ending, nearest_first, printable, printable_lines, stable_hash,
};
pub use threads::{both, in_parallel, in_rotation};
