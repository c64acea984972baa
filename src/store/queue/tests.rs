//! The traps that show on SQLite in one process. The outage tests show a worker that the database ends or stalls.

use std::sync::Mutex;

use tokio::time::{sleep, timeout};

use super::*;
use crate::store::{Access, DatabaseUrl};

struct Rig {
    store: Store,
    wakeup: Arc<Notify>,
    /// Each job as it starts.
    started: Arc<Mutex<Vec<String>>>,
    tasks: TaskTracker,
    _folder: tempfile::TempDir,
}

impl Rig {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(
            &DatabaseUrl::Sqlite(folder.path().join("relay.db")),
            Access::Create,
            4,
        )
        .await
        .unwrap();
        Self {
            store,
            wakeup: Arc::default(),
            started: Arc::default(),
            tasks: TaskTracker::new(),
            _folder: folder,
        }
    }

    /// Runs a worker, one job at a time, for as long as `meanwhile` takes.
    async fn working(&self, job_timeout: Duration, meanwhile: impl Future<Output = ()>) {
        let started = self.started.clone();
        let handler: Handler<String> = Arc::new(move |job| {
            started.lock().unwrap().push(job.clone());
            Box::pin(async move {
                assert!(job != "panics");
                sleep(Duration::from_millis(if job == "hangs" {
                    3_600_000
                } else {
                    20
                }))
                .await;
            })
        });
        let spec = WorkerSpec {
            queue: "test".to_owned(),
            concurrency: 1,
            timeout: job_timeout,
            wakeup: self.wakeup.clone(),
        };
        tokio::select! {
            ended = work(&self.store, &spec, self.tasks.clone(), handler) => panic!("the worker ended: {ended:?}"),
            () = meanwhile => {}
        }
    }

    /// Waits for less long than an idle worker would.
    async fn run(&self, job: &str) {
        let before = self.started.lock().unwrap().len();
        let mut conn = self.store.write().await.unwrap();
        push(&mut conn, "test", &[job]).await.unwrap();
        conn.commit().await.unwrap();
        self.wakeup.notify_one();
        let starting = async {
            while self.started.lock().unwrap().len() == before {
                sleep(Duration::from_millis(2)).await;
            }
        };
        timeout(Duration::from_secs(20), starting).await.unwrap();
    }

    async fn count(&self, rows: &str) -> i64 {
        self.store
            .read()
            .await
            .unwrap()
            .count(&format!("SELECT count(*) FROM {rows}"), vec![])
            .await
            .unwrap()
    }

    async fn tidy(&self, first: &str) {
        let mut conn = self.store.write().await.unwrap();
        conn.execute(first, vec![]).await.unwrap();
        tidy(&mut conn).await.unwrap();
        conn.commit().await.unwrap();
    }
}

#[tokio::test]
async fn an_idle_worker_is_woken_each_time_and_equal_jobs_all_run() {
    let rig = Rig::new().await;
    rig.working(DAY, async {
        for _ in 0..5 {
            rig.run("same").await;
            sleep(Duration::from_millis(60)).await;
        }
    })
    .await;
    assert_eq!(
        rig.count("Jobs WHERE run_at = 1").await,
        5,
        "each is long due, whatever the clocks say"
    );
}

#[tokio::test]
async fn a_job_that_panics_or_hangs_is_used_up_and_stops_no_other() {
    let rig = Rig::new().await;
    rig.working(Duration::from_millis(100), async {
        for job in ["panics", "hangs", "ends"] {
            rig.run(job).await;
        }
        sleep(Duration::from_millis(300)).await;
    })
    .await;
    assert_eq!(*rig.started.lock().unwrap(), ["panics", "hangs", "ends"]);
}

#[tokio::test]
async fn a_worker_that_is_dropped_leaves_its_job_running_and_the_next_does_not_take_it_over() {
    let rig = Rig::new().await;
    rig.working(DAY, rig.run("hangs")).await;
    assert_eq!(rig.tasks.len(), 1);
    rig.working(DAY, async {
        rig.run("ends").await;
        sleep(2 * IDLE_POLL).await;
    })
    .await;
    assert_eq!(*rig.started.lock().unwrap(), ["hangs", "ends"]);
}

#[tokio::test]
async fn tidying_deletes_claimed_jobs_and_then_what_a_dead_worker_left() {
    let rig = Rig::new().await;
    rig.working(DAY, rig.run("ends")).await;
    let mut conn = rig.store.write().await.unwrap();
    push(&mut conn, "test", &["waits"]).await.unwrap();
    assert!(!has_waiting(&mut conn, "unserved").await.unwrap());
    push(&mut conn, "unserved", &["waits"]).await.unwrap();
    assert!(has_waiting(&mut conn, "unserved").await.unwrap());
    conn.commit().await.unwrap();
    rig.tidy("SELECT 1").await;
    assert_eq!(
        [rig.count("Jobs").await, rig.count("Workers").await],
        [2, 1]
    );
    rig.tidy("UPDATE Workers SET last_seen = 0").await;
    assert_eq!(
        [rig.count("Jobs").await, rig.count("Workers").await],
        [1, 0]
    );
}
