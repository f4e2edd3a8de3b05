//! The tasks that wait for one worker. Each is handed the worker by the task before it.
//!
//! A task that fails or is dropped hands nothing on, and the next starts a new worker. So no task is ever given
//! another's answer, or blamed for another's crash.

use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, oneshot};
use tokio::time::timeout;

use super::Error;
use super::process::{Failure, Input, Worker};
use super::protocol::Job;

/// How long a task waits behind another before it starts a new worker.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Queue {
    program: PathBuf,
    end: Mutex<Option<End>>,
}

/// What the last task has left for the next.
struct End {
    input: Input,
    /// It comes once that task has its answer.
    worker: oneshot::Receiver<Worker>,
}

impl Queue {
    pub fn new(program: PathBuf) -> Self {
        Self { program, end: Mutex::default() }
    }

    pub async fn ask<Answer: DeserializeOwned + Send + 'static>(
        &self,
        job: &Job,
        body: &[u8],
        time_limit: Duration,
    ) -> Result<Result<Answer, Failure>, Error> {
        let mut end = self.end.lock().await;
        let inherited = match end.take() {
            Some(end) => end.follow(job, body, time_limit).await,
            None => None,
        };
        let (worker, input) = match inherited {
            Some(inherited) => inherited,
            None => {
                let (worker, mut input) = Worker::start(&self.program)
                    .map_err(|source| Error { program: self.program.clone(), source })?;
                if let Err(cause) = input.send(job, body, time_limit).await {
                    return Ok(Err(worker.give_up(cause).await));
                }
                (worker, input)
            }
        };
        let (to_next, handed_on) = oneshot::channel();
        *end = Some(End { input, worker: handed_on });
        drop(end);
        Ok(worker.answer(time_limit).await.map(|(answer, worker)| {
            // If the next task has stopped waiting, the worker is dropped.
            drop(worker.map(|worker| to_next.send(worker)));
            answer
        }))
    }

    /// Ends the worker, if it is idle, and waits for it.
    pub async fn close(&self) {
        let end = self.end.try_lock().ok().and_then(|mut end| end.take());
        if let Some(mut worker) = end.and_then(|mut end| end.worker.try_recv().ok()) {
            worker.stop().await;
        }
    }
}

impl End {
    /// Sends a task, and waits for the worker to come to it. None if it does not.
    async fn follow(mut self, job: &Job, body: &[u8], time_limit: Duration) -> Option<(Worker, Input)> {
        let sent = async { self.input.send(job, body, time_limit).await.map_err(drop) };
        let handed_on = async { timeout(PATIENCE, self.worker).await.map_err(drop)?.map_err(drop) };
        let ((), worker) = tokio::try_join!(sent, handed_on).ok()?;
        Some((worker, self.input))
    }
}
