use super::*;
use crate::ledger::Ledger;
use crate::ledger::testing::{deliver, two_ledgers};
use crate::projection::Kind;

async fn payments(ledger: &Ledger) -> Vec<(i64, String)> {
    let all = ledger
        .resources()
        .list(&Default::default(), crate::ledger::PageRequest::first(10))
        .await
        .unwrap();
    all.items
        .into_iter()
        .map(|record| (record.seq, record.key.id))
        .collect()
}

#[tokio::test]
async fn a_batch_that_another_edit_overtakes_is_drafted_again() {
    let (_folder, [service, command]) = two_ledgers().await;
    let event = deliver(&service, "delivered").await;
    let mut batch = service.events().parse(&[event]).await.unwrap();
    let draft = UnitOfWork::begin(&service, Mode::Draft).await.unwrap();
    command
        .fetches()
        .request(
            &[Key {
                kind: Kind::Payment,
                id: "asked".to_owned(),
            }],
            false,
            Default::default(),
        )
        .await
        .unwrap();
    assert!(batch.apply(draft).await.unwrap_err().is::<Overtaken>());
    assert_eq!(payments(&service).await, [(1, "asked".to_owned())]);

    let draft = UnitOfWork::begin(&service, Mode::Draft).await.unwrap();
    command
        .fetches()
        .request(
            &[Key {
                kind: Kind::Payment,
                id: "again".to_owned(),
            }],
            false,
            Default::default(),
        )
        .await
        .unwrap();
    batch.apply_or_redo(draft).await.unwrap();
    assert_eq!(
        payments(&service).await.last(),
        Some(&(3, "delivered".to_owned()))
    );
}

#[tokio::test]
async fn what_another_instance_applied_after_it_was_parsed_is_not_applied_again() {
    let (_folder, [first, second]) = two_ledgers().await;
    let event = deliver(&first, "delivered").await;
    let mut batch = first.events().parse(&[event]).await.unwrap();
    second.events().apply_batch().await.unwrap();
    batch
        .apply(UnitOfWork::begin(&first, Mode::Locked).await.unwrap())
        .await
        .unwrap();
    assert_eq!(first.status(&[], false).await.unwrap().events.total, 1);
}
