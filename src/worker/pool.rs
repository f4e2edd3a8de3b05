//! A few long-lived workers, started when first needed and replaced when they fail.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use url::Url;

use super::process::Failure;
use super::protocol::{Job, Step};
use super::queue::Queue;
use super::{Error, Task};
use crate::extract::fingerprint::Fingerprints;
use crate::extract::sitemap::{self, Sitemap};
use crate::extract::{Reading, TextStatus};
use crate::jobs::{Examined, Question};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Tasks take their turns in the order in which they came. Dropping a task's future kills its worker.
pub struct Pool {
    time_limit: Duration,
    turns: Semaphore,
    /// Each task keeps a clone of its queue, so the count of clones tells how busy one is.
    queues: Vec<Arc<Queue>>,
}

impl Pool {
    /// A pool of `size` processes, each started as `program worker`.
    pub fn new(program: PathBuf, size: usize) -> Self {
        let queues: Vec<_> = (0..size.max(1)).map(|_| Arc::new(Queue::new(program.clone()))).collect();
        Self { time_limit: TIME_LIMIT, turns: Semaphore::new(queues.len()), queues }
    }

    /// Sends each worker up to `tasks` more while it is at one, so that it never waits for us. If one proves slow,
    /// those behind it get a new worker, so there may be twice as many for a time.
    pub fn sending_ahead(self, tasks: usize) -> Self {
        self.turns.add_permits(self.queues.len() * tasks);
        self
    }

    /// Sets the time allowed for a task, and again for each page of it that needs OCR.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// A body that kills or stalls its worker is `unreadable`, with the cause as its detail.
    pub async fn read(&self, task: Task) -> Result<Reading, Error> {
        let answer = self.take_step(&task, Step::All).await?;
        Ok(answer.unwrap_or_else(|failure| Reading::failed(TextStatus::Unreadable, failure.to_string())))
    }

    /// Reads without OCR, but for the pictures that `recognise` has been through. The rest are listed in
    /// `awaiting_ocr`, as is any whose bytes came from another version of the extractor.
    pub async fn read_text(
        &self,
        task: Task,
        recognised: Vec<(u32, Vec<u8>)>,
    ) -> Result<Result<(Reading, Fingerprints), Failure>, Error> {
        self.take_step(&task, Step::Text { recognised }).await
    }

    /// OCR of one picture: bytes for `read_text`, which are empty for a photograph, or why it failed.
    pub async fn recognise(&self, task: &Task, picture: u32) -> Result<Result<Vec<u8>, String>, Error> {
        let answer = self.take_step(task, Step::Recognise { picture }).await?;
        Ok(answer.unwrap_or_else(|failure| Err(failure.to_string())))
    }

    /// Reads a sitemap or a feed.
    pub async fn read_sitemap(&self, body: &[u8]) -> Result<Result<Sitemap, sitemap::Error>, Error> {
        let answer = self.run(&Job::Sitemap, body).await?;
        Ok(answer.unwrap_or_else(|failure| Err(sitemap::Error::Unreadable(failure.to_string()))))
    }

    /// Puts a job's question to a web page.
    pub async fn examine(
        &self,
        question: Question,
        body: &[u8],
        url: &Url,
        content_type: Option<&str>,
    ) -> Result<Examined, Error> {
        let job = Job::Examine { question, url: url.clone(), content_type: content_type.map(Into::into) };
        Ok(self.run(&job, body).await?.unwrap_or_else(|failure| Examined::Unreadable(failure.to_string())))
    }

    /// Ends the idle workers and waits for them, so that the time they took is counted as this process's.
    pub async fn close(&self) {
        for queue in &self.queues {
            queue.close().await;
        }
    }

    async fn take_step<Answer: DeserializeOwned + Send + 'static>(
        &self,
        task: &Task,
        step: Step,
    ) -> Result<Result<Answer, Failure>, Error> {
        let (url, content_type) = (task.url.clone(), task.content_type.clone());
        self.run(&Job::Read { media: task.media, url, content_type, style: task.style, step }, &task.body)
            .await
    }

    async fn run<Answer: DeserializeOwned + Send + 'static>(
        &self,
        job: &Job,
        body: &[u8],
    ) -> Result<Result<Answer, Failure>, Error> {
        // The semaphore is never closed, so this always holds a permit.
        let _turn = self.turns.acquire().await;
        let queue = self.queues.iter().min_by_key(|queue| Arc::strong_count(queue));
        let queue = queue.expect("a pool has at least one").clone();
        match queue.ask(job, body, self.time_limit).await? {
            // A kill from outside is no fault of the body's.
            Err(Failure::Killed) => queue.ask(job, body, self.time_limit).await,
            outcome => Ok(outcome),
        }
    }
}
