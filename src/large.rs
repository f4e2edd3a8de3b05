//! Large inputs. All visits share one thread and one memory, so work on these is done elsewhere, and in turns.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A pass over fewer bytes takes a few milliseconds, and all sites together can hold so many.
pub const LARGE: usize = 2 << 20;
/// Parsing a text takes about this many times as long as a pass over its bytes.
pub const PARSING_COST: usize = 16;
/// And comparing two short texts that have little in common, this many.
pub const COMPARING_COST: usize = 128;

/// Does `work`, whose cost goes with `bytes`, on another thread if that is large.
pub async fn off_thread<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    if bytes <= LARGE { work() } else { blocking(work).await }
}

/// Does `work` on another thread. If it panics, so does the caller.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    // Such a task is cancelled only with the runtime, when nothing awaits it.
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|end| std::panic::resume_unwind(end.into_panic()))
}

/// A number of bytes that large bodies may take between them. They are served in the order in which they ask.
#[derive(Clone)]
pub struct MemoryBudget {
    total: u32,
    free: Arc<Semaphore>,
}

/// Bytes of a [`MemoryBudget`], which go back when this is dropped. Its holder must not wait for more of the same
/// budget, or for a server.
#[derive(Debug, Default)]
pub struct Reservation(Option<OwnedSemaphorePermit>);

impl MemoryBudget {
    pub fn of_megabytes(megabytes: u32) -> Self {
        let total = megabytes * 1_000_000;
        Self { total, free: Arc::new(Semaphore::new(total as usize)) }
    }

    /// A small body never waits. One that is larger than the whole budget has it to itself.
    pub async fn reserve(&self, bytes: usize) -> Reservation {
        if bytes <= LARGE {
            return Reservation::default();
        }
        let wanted = u32::try_from(bytes).unwrap_or(u32::MAX).min(self.total);
        // The semaphore is never closed.
        Reservation(self.free.clone().acquire_many_owned(wanted).await.ok())
    }
}

impl Reservation {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}
