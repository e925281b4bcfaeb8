//! x
/// x
pub const DEMO: &str = "";
/// x
pub const FILES: &[(&str, &[u8])] = &[];
