//! Where a reader is in the feed.
//!
//! The feed is whole after the newest change that was pruned, and a cursor from before that is gone. Only a reader that
//! began at the start may pass through what is left there, so it is given cursors that end in the time it began.

use super::FeedError;
use super::sql::{self, StoredChange};
use crate::ledger::head;
use crate::store::Conn;
use crate::time::{DAY, Moment};

pub(super) struct Position {
    pub seq: i64,
    pub cursor: String,
    /// The newest change that was pruned, or 0.
    pruned_to: i64,
    /// When it began at the start, in seconds, if it did.
    began_at: Option<i64>,
}

/// A cursor's number, and the time at its end.
fn parse(cursor: &str) -> Option<(i64, Option<i64>)> {
    let mut parts = cursor.splitn(3, '-');
    let (seq, check) = (parts.next()?.parse().ok()?, parts.next()?);
    let began_at = parts.next().map(str::parse).transpose().ok()?;
    (!check.is_empty() && check.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then_some((seq, began_at))
}

pub(in crate::ledger) fn number_of(cursor: Option<&str>) -> i64 {
    cursor.and_then(parse).map_or(0, |(seq, _)| seq)
}

impl Position {
    pub async fn find(conn: &mut Conn, after: Option<&str>) -> Result<Self, FeedError> {
        let (head, now) = (head::read(conn).await?, Moment::now());
        let pruned_to = number_of(head.pruned_to.as_deref());
        let (seq, began_at) = match after {
            None => (0, Some(now.unix_seconds())),
            Some("now") => (head.changes, None),
            Some(cursor) => parse(cursor).ok_or(FeedError::Malformed)?,
        };
        let at = |cursor| Self {
            seq,
            cursor,
            pruned_to,
            began_at,
        };
        if seq < pruned_to {
            let began_at = began_at
                .filter(|at| *at > (now - DAY).unix_seconds())
                .ok_or(FeedError::Pruned)?;
            let is_last = sql::page_end(conn, seq, 1)
                .await?
                .is_none_or(|next| next > pruned_to);
            return Ok(match head.pruned_to.filter(|_| is_last) {
                Some(cursor) => Self {
                    seq: pruned_to,
                    ..at(cursor)
                },
                None => {
                    at(after
                        .map_or_else(|| format!("0-{}-{began_at}", head.identity), str::to_owned))
                }
            });
        }
        let issued = match seq {
            0 => Some(format!("0-{}", head.identity)),
            _ if seq == pruned_to => head.pruned_to,
            _ => sql::cursor(conn, seq).await?,
        };
        let issued =
            issued.filter(|issued| after.is_none_or(|after| after == "now" || after == issued));
        issued.map(at).ok_or(FeedError::Gone)
    }

    /// To the next change, whose own cursor it makes one that the reader can come back with.
    pub fn advance(&mut self, change: &mut StoredChange) -> Result<(), FeedError> {
        // Retention may have overtaken the reader just now.
        if change.seq > self.seq + 1 && self.began_at.is_none() {
            return Err(FeedError::Pruned);
        }
        (self.seq, self.cursor) = (change.seq, change.cursor.clone());
        if let Some(began_at) = self.began_at.filter(|_| change.seq < self.pruned_to) {
            self.cursor = format!("{}-{began_at}", change.cursor);
            change.body = String::from_utf8_lossy(&change.body)
                .replacen(&change.cursor, &self.cursor, 1)
                .into();
        }
        Ok(())
    }
}
