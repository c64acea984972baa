//! How a command ends.

/// Whether a command's check found everything in order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Done,
    Different,
    /// A program that the command ran has failed with this code.
    Exited(u8),
}

impl Verdict {
    pub fn done_if(in_order: bool) -> Self {
        if in_order {
            Self::Done
        } else {
            Self::Different
        }
    }
}
