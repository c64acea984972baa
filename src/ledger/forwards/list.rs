//! Forwards as a list. Most have no row, and are worked out from their handler's cursor.

use anyhow::{Context, Result};

use super::handlers::{self, HandlerRow};
use super::{Cursor, ForwardStatus, Forwards, sql};
use crate::ledger::packed::Sample;
use crate::ledger::{Page, PageRequest, feed, head};
use crate::projection::Subject;
use crate::store::{Conn, batches_within_budget};
use crate::time::Timestamp;

/// A place in the list is a change's number times this, plus its handler's place among the handlers.
const MAX_HANDLERS: i64 = 1024;

/// A change on its way to one handler.
#[derive(Debug)]
pub(crate) struct Forward {
    place: i64,
    pub handler: String,
    pub status: ForwardStatus,
    pub change_id: String,
    pub cursor: String,
    pub resource: Subject,
    pub written_at: Timestamp,
    pub attempts: i64,
    pub due_at: Option<Timestamp>,
    pub attempted_at: Option<Timestamp>,
    pub error: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Which<'a> {
    Statuses(&'a [ForwardStatus]),
    /// Only a first page of its newest.
    Resource(i64),
}

impl Forwards<'_> {
    /// A page may be short, where a filter left changes out.
    pub async fn list(self, which: Which<'_>, request: PageRequest) -> Result<Page<Forward>> {
        let mut conn = self.0.store.snapshot().await?;
        let (last, handlers) = (
            head::read(&mut conn).await?.changes,
            handlers::rows(&mut conn).await?,
        );
        let mut places = Vec::new();
        for (handler, index) in handlers.iter().zip(0..MAX_HANDLERS) {
            let after = request.after.map(|after| {
                after
                    .saturating_sub(index)
                    .saturating_add(if request.newest_first {
                        MAX_HANDLERS - 1
                    } else {
                        0
                    })
            });
            let request = PageRequest {
                after: after.map(|after| after.div_euclid(MAX_HANDLERS)),
                limit: request.limit + 1,
                ..request
            };
            let changes = candidates(&mut conn, handler, which, last, request).await?;
            places.extend(
                changes
                    .into_iter()
                    .map(|change| change * MAX_HANDLERS + index),
            );
        }
        let order = |place: i64| if request.newest_first { -place } else { place };
        places.sort_unstable_by_key(|place| order(*place));
        places.dedup();
        let has_more = places.len() > request.limit;
        places.truncate(request.limit);

        let mut items = Vec::new();
        for (handler, index) in handlers.iter().zip(0..MAX_HANDLERS) {
            let changes: Vec<i64> = places
                .iter()
                .filter(|place| *place % MAX_HANDLERS == index)
                .map(|place| place / MAX_HANDLERS)
                .collect();
            let cursor = handler.cursor()?;
            for some in batches_within_budget(&feed::sql::sizes(&mut conn, &changes).await?) {
                for details in sql::details(&mut conn, &handler.name, &some).await? {
                    items.extend(forward(handler, &cursor, index, details)?);
                }
            }
        }
        conn.rollback().await?;
        items.retain(
            |item| !matches!(which, Which::Statuses(wanted) if !wanted.contains(&item.status)),
        );
        items.sort_unstable_by_key(|item| order(item.place));
        Ok(Page {
            items,
            next: places.last().copied().filter(|_| has_more),
        })
    }
}

/// At least a page of the changes that may be wanted, if there are so many. `last` is the newest of the feed.
async fn candidates(
    conn: &mut Conn,
    handler: &HandlerRow,
    which: Which<'_>,
    last: i64,
    request: PageRequest,
) -> Result<Vec<i64>> {
    let statuses = match which {
        Which::Resource(resource) => {
            let mut changes = feed::sql::latest_of(conn, resource, request.limit).await?;
            changes.retain(|change| *change > handler.began_after);
            return Ok([
                changes,
                sql::of_resource(conn, &handler.name, resource, request)
                    .await?
                    .items,
            ]
            .concat());
        }
        Which::Statuses(statuses) => statuses,
    };
    let (above, below) = if request.newest_first {
        (None, request.after)
    } else {
        (request.after, None)
    };
    let (above, below) = (above.unwrap_or(0), below.unwrap_or(i64::MAX));
    let page_of = |after: i64, until: i64| {
        let range = after.max(above) + 1..(until + 1).min(below);
        if request.newest_first {
            range.rev().take(request.limit).collect()
        } else {
            range.take(request.limit).collect::<Vec<_>>()
        }
    };
    let (cursor, mut changes) = (handler.cursor()?, Vec::new());
    for &status in statuses {
        changes.extend(
            sql::with_status(conn, &handler.name, status, request)
                .await?
                .items,
        );
        match status {
            ForwardStatus::Pending => {
                changes.extend(
                    cursor
                        .open
                        .iter()
                        .filter(|change| (above + 1..below).contains(change)),
                );
                changes.extend(page_of(cursor.reached, last));
            }
            ForwardStatus::Delivered => {
                changes.extend(page_of(handler.began_after, cursor.reached))
            }
            ForwardStatus::Dead | ForwardStatus::Skipped => {}
        }
    }
    Ok(changes)
}

/// `None` if the handler's filter leaves it out.
fn forward(
    handler: &HandlerRow,
    cursor: &Cursor,
    index: i64,
    details: sql::Details,
) -> Result<Option<Forward>> {
    let body = Sample::Change.unpack(details.body);
    let change: feed::Heading = serde_json::from_slice(&body)?;
    let (status, attempts, due_at) = match &details.status {
        Some(status) => (
            status.parse()?,
            details.attempts.unwrap_or(0),
            details.due_at,
        ),
        None if !feed::passes(&handler.only(), &body) => return Ok(None),
        None if cursor.is_open(details.change) => {
            (ForwardStatus::Pending, 0, Some(change.timestamp))
        }
        None => (ForwardStatus::Delivered, 1, None),
    };
    Ok(Some(Forward {
        place: details.change * MAX_HANDLERS + index,
        handler: handler.name.clone(),
        status,
        resource: change.subject().context("a stored change is damaged")?,
        change_id: change.id,
        cursor: change.cursor,
        written_at: change.timestamp,
        attempts,
        due_at,
        attempted_at: details.attempted_at,
        error: details.error,
    }))
}
