//! Derived rows that belong to no one resource. Each function tells how many were damaged.

use anyhow::{Result, ensure};

use crate::ledger::books::{self, booking};
use crate::ledger::events::{self, pending, readings};
use crate::ledger::resources::{self, Filter};
use crate::ledger::status::gauges::{self, Gauge};
use crate::ledger::sums::{self, ByTime, SumKey, Summed};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::{Ledger, PageRequest, head};
use crate::projection::Sums;
use crate::projection::books::Turnover;
use crate::store::Conn;
use crate::time::Period;

/// So many events are looked at by one statement.
const STRIDE: i64 = 20_000;

/// An event whose reading is lost is applied again, before its resource could be read without it.
pub(super) async fn readings(ledger: &Ledger, writes: bool) -> Result<usize> {
    let mut damaged = 0;
    let strides = strides(&mut ledger.store.read().await?).await?;
    for after in strides {
        let lost =
            pending::unaccounted(&mut ledger.store.read().await?, after, after + STRIDE).await?;
        damaged += lost.len();
        if writes && !lost.is_empty() {
            let mut unit = UnitOfWork::begin(ledger, Mode::Locked).await?;
            pending::restore(&mut unit.writes, &lost)?;
            unit.commit().await?;
            for event in lost {
                ledger.events().retry(event).await?;
            }
        }
    }
    Ok(damaged)
}

async fn strides(conn: &mut Conn) -> Result<impl Iterator<Item = i64> + use<>> {
    Ok((0..events::sql::last_seq(conn).await?).step_by(STRIDE.try_into()?))
}

/// Adds up the sums and counts in a snapshot. What the stored ones are off by stays the same while work goes on, so it
/// is corrected afterwards.
pub(super) async fn totals(ledger: &Ledger, writes: bool) -> Result<usize> {
    let unreadable = [
        delete_unreadable::<Sums>(ledger, writes).await?,
        delete_unreadable::<Turnover>(ledger, writes).await?,
    ];
    let mut conn = ledger.store.snapshot().await?;
    let (head, corrections) = (
        head::read(&mut conn).await?,
        gauges::read(&mut conn).await?.count(&Gauge::Corrections),
    );
    let mut sums = missing_sums(ledger, &mut conn).await?;
    let mut turnover = negated::<Turnover>(&mut conn).await?;
    books::sql::each_amount(
        &mut conn,
        Period::default().bounds(),
        |at, account, amount| booking::add_to(&mut turnover, at, &account, &amount),
    )
    .await?;
    let (mut applied, mut held) = (-head.applied, -head.held);
    for after in strides(&mut conn).await? {
        let counts = readings::counts(&mut conn, after, after + STRIDE).await?;
        (applied, held) = (applied + counts.0, held + counts.1);
    }
    conn.rollback().await?;

    sums.retain(|key, sums| !sums.is_zero() || unreadable[0].contains(key));
    turnover.retain(|key, sums| !sums.is_zero() || unreadable[1].contains(key));
    let damaged = sums.len() + turnover.len() + usize::from(applied != 0 || held != 0);
    if writes && damaged > 0 {
        let mut unit = UnitOfWork::begin(ledger, Mode::Locked).await?;
        let is_alone = gauges::read(&mut unit.conn)
            .await?
            .count(&Gauge::Corrections)
            == corrections;
        ensure!(
            is_alone,
            "another rebuild has corrected the sums meanwhile; run rebuild again"
        );
        gauges::add(&mut unit.conn, &Gauge::Corrections, 1).await?;
        (unit.sums, unit.turnover) = (sums, turnover);
        unit.head.applied += applied;
        unit.head.held += held;
        unit.commit().await?;
    }
    Ok(damaged)
}

async fn delete_unreadable<T: Summed>(ledger: &Ledger, writes: bool) -> Result<Vec<SumKey>> {
    let stored = sums::sql::all::<T>(&mut ledger.store.read().await?).await?;
    let unreadable: Vec<_> = stored
        .into_iter()
        .filter(|(_, sums)| sums.is_none())
        .map(|(key, _)| key)
        .collect();
    if writes && !unreadable.is_empty() {
        let mut unit = UnitOfWork::begin(ledger, Mode::Locked).await?;
        sums::sql::delete::<T>(&mut unit.writes, &unreadable)?;
        unit.commit().await?;
    }
    Ok(unreadable)
}

async fn negated<T: Summed>(conn: &mut Conn) -> Result<ByTime<T>> {
    let stored = sums::sql::all::<T>(conn).await?;
    Ok(stored
        .into_iter()
        .map(|(key, sums)| (key, -sums.unwrap_or_default()))
        .collect())
}

async fn missing_sums(ledger: &Ledger, conn: &mut Conn) -> Result<ByTime<Sums>> {
    let mut missing = negated(conn).await?;
    let (all, mut pager) = (Filter::default(), PageRequest::first(1000).pager());
    while let Some(records) = pager
        .next(|page| resources::sql::list(conn, &all, page))
        .await?
    {
        for record in ledger.resources().readable(conn, records).await? {
            for (key, sums) in record.booking().entries() {
                *missing.entry(key).or_default() += sums;
            }
        }
    }
    Ok(missing)
}
