//! What the next page says of an action.

/// Carries a [`Done`] to the next page, and no further: on a reload it might no longer be so.
pub(super) const NOTICE_COOKIE: &str = "relay_notice";

/// What an action did.
#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Done {
    #[strum(message = "Dismissed. It comes back only if something new causes it.")]
    Dismissed,
    #[strum(message = "Accepted. The order counts as paid.")]
    Accepted,
    #[strum(message = "Cancelled. Money that comes from now on is late.")]
    Cancelled,
    #[strum(message = "Your request is noted. Outstanding, below, says where it stands.")]
    Requested,
    #[strum(message = "Admitted, and stored among the events.")]
    Admitted,
    #[strum(message = "Due to be tried again. Reload in a moment to see how that went.")]
    Retried,
    #[strum(message = "Skipped. Later changes of its resource go on.")]
    Skipped,
    #[strum(message = "Forgotten.")]
    Forgotten,
    #[strum(message = "Acknowledged. It comes back if there are more.")]
    Acknowledged,
    #[strum(message = "Closed. These figures never change.")]
    Closed,
    #[strum(message = "Erased. Backups, logs and your app may still have it.")]
    Erased,
    #[strum(
        message = "Erased from every table. SQLite's files may keep stale copies until `relay-receiver erase --scrub` is run."
    )]
    ErasedUnscrubbed,
}

impl Done {
    pub fn message(&self) -> &'static str {
        strum::EnumMessage::get_message(self).unwrap_or_default()
    }

    /// What was only asked for is no success yet.
    pub fn style(&self) -> &'static str {
        match self {
            Self::Requested | Self::Retried => "plain",
            Self::ErasedUnscrubbed => "warn",
            _ => "good",
        }
    }
}
