//! The `quarantine` table.

use crate::store::{Conn, Listing, Page, PageRequest, column_text, values};
use crate::support::time::{Moment, Timestamp};
use anyhow::Result;
use bytes::Bytes;

/// The limits apply to each cause separately, so that forgeries never evict a delivery with a valid signature.
const MAX_COUNT: i64 = 10_000;
const MAX_BYTES: i64 = 32 << 20;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    serde::Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Cause {
    NoSecretMatches,
    TimestampOutOfTolerance,
}

#[derive(Debug, sqlx::FromRow)]
pub(crate) struct Rejected {
    /// This is 0 until the delivery is stored.
    pub seq: i64,
    pub id: String,
    #[sqlx(try_from = "String")]
    pub cause: Cause,
    pub received_at: Moment,
    pub signature: String,
    /// Whether the delivery certainly did not come from Relay. Such deliveries are evicted first.
    pub junk: bool,
    #[sqlx(try_from = "Vec<u8>")]
    pub body: Bytes,
}

impl TryFrom<String> for Cause {
    type Error = strum::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

pub async fn add(conn: &mut Conn, rejected: &[&Rejected]) -> Result<()> {
    let rows = rejected.iter().map(
        |Rejected {
             id,
             cause,
             received_at,
             signature,
             junk,
             body,
             ..
         }| {
            values![
                id,
                <&str>::from(cause),
                *received_at,
                body.len() + signature.len(),
                signature,
                *junk,
                &**body
            ]
        },
    );
    conn.write_rows(
        "INSERT INTO quarantine (id, cause, received_at, size, signature, junk, body) {rows} ON CONFLICT (id) DO NOTHING",
        rows.collect(),
    )
    .await
}

/// Returns the number of deliveries with this cause, and their total size in bytes.
pub async fn usage(conn: &mut Conn, cause: Cause) -> Result<(i64, i64)> {
    let sql =
        "SELECT count(*), CAST(coalesce(sum(size), 0) AS BIGINT) FROM quarantine WHERE cause = $1";
    conn.one(sql, values![<&str>::from(cause)]).await
}

/// Returns the number of deliveries whose `seq` is above `after`, and the highest `seq` (`after` if there are none).
pub async fn newer(conn: &mut Conn, after: i64) -> Result<(i64, i64)> {
    conn.one(
        "SELECT count(*), coalesce(max(seq), $1) FROM quarantine WHERE seq > $1",
        values![after],
    )
    .await
}

/// Deletes deliveries until the limits are met: junk first, then the largest, then the oldest. Returns their count.
pub async fn evict(conn: &mut Conn, cause: Cause) -> Result<usize> {
    let (count, bytes) = usage(conn, cause).await?;
    if count <= MAX_COUNT && bytes <= MAX_BYTES {
        return Ok(0);
    }
    let sql = "DELETE FROM quarantine WHERE seq IN (
        SELECT seq FROM (
            SELECT seq, row_number() OVER turn AS place, sum(size) OVER turn - size AS bytes_before
            FROM (SELECT seq, junk, size FROM quarantine WHERE cause = $1 ORDER BY junk DESC, size DESC, seq LIMIT $4) AS candidates
            WINDOW turn AS (ORDER BY junk DESC, size DESC, seq)
        ) AS ranked WHERE place <= $2 OR bytes_before < $3
    ) RETURNING seq";
    let candidates = if bytes > MAX_BYTES {
        count
    } else {
        count - MAX_COUNT
    };
    Ok(conn
        .column::<i64>(
            sql,
            values![
                <&str>::from(cause),
                count - MAX_COUNT,
                bytes - MAX_BYTES,
                candidates
            ],
        )
        .await?
        .len())
}

const WHOLE: &str = "SELECT seq, id, cause, received_at, signature, junk = 1 AS junk, body FROM";

pub async fn find(conn: &mut Conn, id: &str) -> Result<Option<Rejected>> {
    conn.optional(
        &format!("{WHOLE} quarantine WHERE id = $1"),
        values![column_text(id)],
    )
    .await
}

pub async fn scan(
    conn: &mut Conn,
    cause: Option<Cause>,
    request: PageRequest,
) -> Result<Page<Rejected>> {
    let mut listing = Listing::new("SELECT seq, size FROM quarantine");
    listing.compare("cause =", cause.map(<&str>::from));
    let Page { items, next } = listing.positions::<i64>(conn, "seq", request).await?;
    let sql = format!("{WHOLE} ({{rows}}) AS wanted CROSS JOIN quarantine WHERE seq = column1");
    let mut items: Vec<Rejected> = conn
        .bulk(&sql, items.into_iter().map(|seq| values![seq]).collect())
        .await?;
    items.sort_by_key(|one| {
        if request.newest_first {
            -one.seq
        } else {
            one.seq
        }
    });
    Ok(Page { items, next })
}

/// Returns false if the delivery was already removed.
pub async fn remove(conn: &mut Conn, id: &str) -> Result<bool> {
    Ok(!conn
        .column::<i64>(
            "DELETE FROM quarantine WHERE id = $1 RETURNING seq",
            values![id],
        )
        .await?
        .is_empty())
}

pub async fn revise(conn: &mut Conn, rejected: &Rejected) -> Result<()> {
    let sql = "UPDATE quarantine SET cause = $2, junk = $3 WHERE id = $1";
    conn.execute(
        sql,
        values![&rejected.id, <&str>::from(rejected.cause), rejected.junk],
    )
    .await
}

/// A rejected delivery, without its body.
#[derive(Debug, sqlx::FromRow)]
pub(crate) struct QuarantineRow {
    seq: i64,
    pub id: String,
    pub cause: String,
    pub received_at: Timestamp,
    pub size: i64,
}

pub async fn list(
    conn: &mut Conn,
    cause: Option<Cause>,
    request: PageRequest,
) -> Result<Page<QuarantineRow>> {
    let mut listing = Listing::new("SELECT seq, id, cause, received_at, size FROM quarantine");
    listing.compare("cause =", cause.map(<&str>::from));
    listing
        .page(conn, "seq", request, |record: &QuarantineRow| record.seq)
        .await
}
