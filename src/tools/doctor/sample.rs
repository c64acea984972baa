//! The bodies that a profile is checked against.

use crate::rules::Key;

#[derive(Default)]
pub(crate) struct Sample {
    /// Newest first, each with the id that it is stored under.
    pub events: Vec<(String, Vec<u8>)>,
    /// Each with the resource that was asked for.
    pub answers: Vec<(Key, Vec<u8>)>,
}
