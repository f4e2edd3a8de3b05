//! What the store needs while a crawl writes to it, done on another thread.

use std::time::{Duration, Instant};

use tokio::sync::SetOnce;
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
    let ended = SetOnce::new();
    let work = async {
        let result = work.await;
        let _ = ended.set(());
        Ok(result)
    };
    tokio::try_join!(work, keep_log_short(store, &ended), keep_index_current(store, &ended))?.0
}

/// Waits a little, and says whether the crawl is still going.
async fn goes_on(ended: &SetOnce<()>) -> bool {
    timeout(PERIOD, ended.wait()).await.is_err()
}

async fn keep_log_short(store: &Store, ended: &SetOnce<()>) -> Result<()> {
    let mut last = Instant::now();
    while goes_on(ended).await {
        if last.elapsed() >= BETWEEN_CHECKPOINTS || store.pages_awaiting_checkpoint()? >= LONGEST_LOG_IN_PAGES
        {
            last = Instant::now();
            store.checkpoint().await;
        }
    }
    Ok(())
}

/// Texts are indexed as they come, so that little is left for the end of the run.
async fn keep_index_current(store: &Store, ended: &SetOnce<()>) -> Result<()> {
    let mut batch = store.new_index_batch()?;
    while batch.is_full() || goes_on(ended).await {
        if batch.is_full() {
            store.save_index_batch(batch)?;
            batch = store.new_index_batch()?;
        }
        if store.fill_index_batch(&mut batch)? {
            batch = blocking(|| batch.index()).await;
        }
    }
    store.fill_index_batch(&mut batch)?;
    Ok(store.save_index_batch(batch)?)
}
