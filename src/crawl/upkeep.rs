//! What the store needs while a crawl writes to it, done on another thread.

use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::Result;
use crate::large::blocking;
use crate::store::Store;

const PERIOD: Duration = Duration::from_secs(1);

/// Runs `work`, and meanwhile keeps the search index up to date and the write-ahead log short.
pub(super) async fn alongside<T>(store: &Store, work: impl Future<Output = Result<T>>) -> Result<T> {
    let has_ended = Notify::new();
    let work = async {
        let result = work.await;
        has_ended.notify_one();
        Ok(result)
    };
    let upkeep = async {
        while timeout(PERIOD, has_ended.notified()).await.is_err() {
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
