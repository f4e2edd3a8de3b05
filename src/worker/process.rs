//! One worker process as its parent sees it: starting it, sending it tasks, taking its answers, and ending it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::protocol::{self, Job, MEMORY_LIMIT_MB, Reply};
use crate::large::off_thread;

const OUTPUT_LIMIT_MB: usize = 64;
/// What Tesseract is found and loaded by. The rest of our environment may hold secrets.
const INHERITED: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "TESSDATA_PREFIX"];
/// Has glibc keep one heap, in huge pages, which saves half of a worker's page faults. Other systems ignore it.
const HEAP_SETTINGS: (&str, &str) = ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1");

/// Why a task got no answer.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("reading it took longer than the limit of {}", humantime::format_duration(*.0))]
    TooSlow(Duration),
    #[error(
        "reading it needs more than the limit of {MEMORY_LIMIT_MB} MB of memory, or it is nested too deeply"
    )]
    OutOfMemory,
    #[error("its text is over the limit of {OUTPUT_LIMIT_MB} MB")]
    TooMuchOutput,
    #[error("the worker was killed while reading it")]
    Killed,
    #[error("the worker crashed while reading it: {0}")]
    Crashed(String),
}

/// What cut a task short.
pub enum Break {
    Limit(Failure),
    /// The worker has ended, or talks nonsense.
    Pipe,
}

impl From<io::Error> for Break {
    fn from(_: io::Error) -> Self {
        Self::Pipe
    }
}

/// Where a worker's tasks are written. It is apart from the worker, so that one can be sent while another is answered.
pub struct Input(ChildStdin);

impl Input {
    pub async fn send(&mut self, job: &Job, body: &[u8], time_limit: Duration) -> Result<(), Break> {
        let mut opening = protocol::frame(job)?;
        opening.extend(protocol::length_prefix(body)?);
        let write = async {
            self.0.write_all(&opening).await?;
            self.0.write_all(body).await
        };
        Ok(timeout(time_limit, write).await.map_err(|_| Break::Limit(Failure::TooSlow(time_limit)))??)
    }
}

/// Dropping it kills the process and all that it started.
pub struct Worker {
    child: Child,
    output: BufReader<ChildStdout>,
    /// A worker ends when its input closes, which must not happen just because its `Input` is dropped.
    _input: OwnedFd,
}

impl Worker {
    pub fn start(program: &Path) -> io::Result<(Self, Input)> {
        let mut child = Command::new(program)
            .arg("worker")
            .env_clear()
            .envs(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs([HEAP_SETTINGS])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Ctrl-C goes to the terminal's group. The parent alone decides what becomes of a task.
            .process_group(0)
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        // With larger pipes, many pages and their answers can wait in them. Being refused only costs time.
        #[cfg(target_os = "linux")]
        let _ = [input.as_fd(), output.as_fd()].map(|pipe| rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20));
        let _input = input.as_fd().try_clone_to_owned()?;
        Ok((Self { child, output: BufReader::new(output), _input }, Input(input)))
    }

    /// The answer to its oldest task, and the worker back if it is fit for another.
    pub async fn answer<Answer: DeserializeOwned + Send + 'static>(
        mut self,
        time_limit: Duration,
    ) -> Result<(Answer, Option<Self>), Failure> {
        loop {
            match timeout(time_limit, self.receive()).await {
                Ok(Ok(Reply::Working)) => {}
                Ok(Ok(Reply::Done { answer, grown_large: false })) => return Ok((answer, Some(self))),
                Ok(Ok(Reply::Done { answer, grown_large: true })) => {
                    self.stop().await;
                    return Ok((answer, None));
                }
                Ok(Err(cause)) => return Err(self.give_up(cause).await),
                Err(_) => return Err(self.give_up(Break::Limit(Failure::TooSlow(time_limit))).await),
            }
        }
    }

    /// Ends the process, and says why its task has failed.
    pub async fn give_up(mut self, cause: Break) -> Failure {
        let signal = self.stop().await;
        match cause {
            Break::Limit(failure) => failure,
            Break::Pipe => self.cause_of_death(signal).await,
        }
    }

    /// Ends the process and waits for it. Gives the signal that ended it, which is ours only if it was alive.
    pub async fn stop(&mut self) -> Option<Signal> {
        self.kill();
        Signal::from_named_raw(self.child.wait().await.ok()?.signal()?)
    }

    async fn receive<Answer: DeserializeOwned + Send + 'static>(&mut self) -> Result<Reply<Answer>, Break> {
        let length = self.output.read_u32_le().await? as usize;
        if length > OUTPUT_LIMIT_MB << 20 {
            return Err(Break::Limit(Failure::TooMuchOutput));
        }
        let mut payload = vec![0; length];
        self.output.read_exact(&mut payload).await?;
        off_thread(length, move || postcard::from_bytes(&payload)).await.map_err(|_| Break::Pipe)
    }

    async fn cause_of_death(mut self, signal: Option<Signal>) -> Failure {
        let mut last_words = Vec::new();
        if let Some(errors) = self.child.stderr.take() {
            // They only add detail, so a failure to read them changes nothing.
            let _ = timeout(Duration::from_secs(1), errors.take(1024).read_to_end(&mut last_words)).await;
        }
        let last_words = String::from_utf8_lossy(&last_words);
        let lines: Vec<_> = last_words.lines().filter(|line| !line.is_empty()).take(2).collect();
        match signal {
            // Rust aborts when it runs out of heap or stack. A panic ends in an ordinary exit.
            Some(Signal::ABORT) => Failure::OutOfMemory,
            _ if !lines.is_empty() => Failure::Crashed(lines.join(" ")),
            Some(Signal::KILL | Signal::TERM | Signal::INT | Signal::HUP) => Failure::Killed,
            Some(signal) => Failure::Crashed(format!("signal {}", signal.as_raw())),
            None => Failure::Crashed("it ended without an answer".into()),
        }
    }

    fn kill(&self) {
        // A child has an id only until it is reaped, so the group cannot have become someone else's.
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}
