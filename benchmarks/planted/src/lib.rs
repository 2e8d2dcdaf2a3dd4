//! Small, unrelated pieces of everyday code. `bugs.csv` has a wrong line for each.
#![forbid(unsafe_code)]

pub mod axis_ticks;
pub mod bill_split;
pub mod calendar;
pub mod device_clock;
pub mod excerpt;
pub mod formula;
pub mod header_name;
pub mod lap_time;
pub mod lru_cache;
pub mod masked_reader;
pub mod money;
pub mod postage;
pub mod rate_limiter;
pub mod ratio;
pub mod ring_buffer;
pub mod serial_frame;
pub mod slash_path;
pub mod symbol_table;
pub mod tcp_options;
pub mod varint;
pub mod version_label;
