//! What the store needs while a crawl writes to it, done on another thread.

use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::time::timeout;

use super::Result;
use crate::large::blocking;
use crate::store::Store;

const PERIOD: Duration = Duration::from_millis(100);
/// A power cut loses what has been written since the last checkpoint.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(1);
/// Well short of the length at which SQLite would make a commit wait for a checkpoint.
const LONGEST_LOG_IN_PAGES: u32 = 2000;

/// Runs `work`, and meanwhile keeps the search index up to date and the write-ahead log short.
pub(super) async fn alongside<T>(store: &Store, work: impl Future<Output = Result<T>>) -> Result<T> {
    let has_ended = Notify::new();
    let work = async {
        let result = work.await;
        has_ended.notify_one();
        Ok(result)
    };
    let upkeep = async {
        let mut last = Instant::now();
        while timeout(PERIOD, has_ended.notified()).await.is_err() {
            if last.elapsed() < BETWEEN_CHECKPOINTS
                && store.pages_awaiting_checkpoint()? < LONGEST_LOG_IN_PAGES
            {
                continue;
            }
            last = Instant::now();
            store.checkpoint().await;
            while store.index_is_due()? {
                let batch = store.next_index_batch()?;
                store.save_index_batch(blocking(|| batch.index()).await)?;
            }
        }
        Result::<()>::Ok(())
    };
    tokio::try_join!(work, upkeep)?.0
}
