//! The tasks that wait for one worker. Each is handed the worker by the task before it.
//!
//! A task that fails or is dropped hands nothing on, and those behind it are sent to a new worker. So no task is ever given
//! another's answer, or blamed for another's crash.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use super::Error;
use super::process::{Failure, Input, Worker};
use super::protocol::Job;

/// How long a task waits behind another before the queue moves to a new worker.
const PATIENCE: Duration = Duration::from_secs(1);
/// One at a slow task, and one for the rest.
const MOST_WORKERS: usize = 2;

pub struct Queue {
    program: PathBuf,
    places: Arc<Semaphore>,
    end: Mutex<Option<End>>,
    /// Held by the task whose turn is next, which alone may lose patience.
    front: Mutex<()>,
}

/// A worker with its place, by which it is also told from other workers.
type Running = (Worker, Arc<OwnedSemaphorePermit>);

/// What the last task has left for the next.
struct End {
    input: Input,
    place: Weak<OwnedSemaphorePermit>,
    /// It comes once that task has its answer.
    worker: oneshot::Receiver<Running>,
}

impl Queue {
    pub fn new(program: PathBuf) -> Self {
        let places = Arc::new(Semaphore::new(MOST_WORKERS));
        Self { program, places, end: Mutex::default(), front: Mutex::default() }
    }

    pub async fn ask<Answer: DeserializeOwned + Send + 'static>(
        &self,
        job: &Job,
        body: &[u8],
        time_limit: Duration,
    ) -> Result<Result<Answer, Failure>, Error> {
        let mut given_up = Weak::new();
        let ((worker, place), to_next) = loop {
            let mut end = self.end.lock().await;
            let (to_next, handed_on) = oneshot::channel();
            let Some(End { mut input, place, worker }) =
                end.take().filter(|end| !end.place.ptr_eq(&given_up))
            else {
                let place = Arc::new(self.places.clone().acquire_owned().await.expect("it is never closed"));
                let (worker, mut input) = Worker::start(&self.program)
                    .map_err(|source| Error { program: self.program.clone(), source })?;
                if let Err(cause) = input.send(job, body, time_limit).await {
                    return Ok(Err(worker.give_up(cause).await));
                }
                *end = Some(End { input, place: Arc::downgrade(&place), worker: handed_on });
                break ((worker, place), to_next);
            };
            given_up = place.clone();
            let sent = async move {
                input.send(job, body, time_limit).await.map_err(drop)?;
                *end = Some(End { input, place, worker: handed_on });
                Ok(())
            };
            let turn = async {
                let _front = self.front.lock().await;
                timeout(PATIENCE, worker).await.map_err(drop)?.map_err(drop)
            };
            if let Ok((running, ())) = tokio::try_join!(biased; turn, sent) {
                break (running, to_next);
            }
        };
        Ok(worker.answer(time_limit).await.map(|(answer, worker)| {
            if let Some(worker) = worker {
                // If the next task has stopped waiting, the worker is dropped.
                drop(to_next.send((worker, place)));
            }
            answer
        }))
    }

    /// Ends the worker, if it is idle, and waits for it.
    pub async fn close(&self) {
        let end = self.end.try_lock().ok().and_then(|mut end| end.take());
        if let Some((mut worker, _)) = end.and_then(|mut end| end.worker.try_recv().ok()) {
            worker.stop().await;
        }
    }
}
