//! The worker's side: take on limits, then answer tasks until the parent goes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::mpsc;
use std::{fs, process, thread};

use rustix::process::{Resource, Rlimit, Signal, getpid, getrlimit, kill_process_group, setrlimit};
use serde::Serialize;

use super::protocol::{self, Job, MEMORY_LIMIT_MB, Reply, Step};
use crate::extract::{self, Ocr, Source};
use crate::jobs;

/// A worker that still holds more than this after a task asks to be replaced.
const RESTING_LIMIT_KB: u64 = 16 * 1024;

/// The whole life of a worker process.
pub fn serve() -> io::Result<()> {
    lower_limit(Resource::Core, 0)?;
    // Other systems do not count mapped memory as data, so the limit would mean nothing there.
    if cfg!(target_os = "linux") {
        lower_limit(Resource::Data, MEMORY_LIMIT_MB << 20)?;
    }
    // Standard output looks for line ends in all that it is given; a file does not.
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (sender, tasks) = mpsc::sync_channel(0);
    // Input has a thread of its own, so that the parent's death is noticed in the middle of a task too.
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while read_task(&mut input).is_ok_and(|task| sender.send(task).is_ok()) {}
        // Our process group holds any tesseract that we started. Run by hand, we may not lead one.
        let _ = kill_process_group(getpid(), Signal::KILL);
        process::exit(0);
    })?;
    for (job, body) in tasks {
        match job {
            Job::Read { media, url, content_type, style, step } => {
                let source = Source { body, media, url: &url, content_type: content_type.as_deref() };
                let answer = match step {
                    Step::All => {
                        // If the parent cannot be told, it has gone, and the input thread is about to end us.
                        let mut still_working = || drop(send(&mut output, &Reply::<()>::Working));
                        extract::read(source, style, Ocr::now(&mut still_working))
                    }
                    Step::Text { recognised } => extract::read(source, style, Ocr::earlier(recognised)),
                    Step::Recognise { picture } => {
                        finish(&mut output, extract::recognise(source, style, picture))?;
                        continue;
                    }
                };
                finish(&mut output, answer)?;
            }
            Job::Examine { question, url, content_type } => {
                finish(&mut output, jobs::examine(&question, &body, &url, content_type.as_deref()))?;
            }
        }
    }
    Ok(())
}

fn lower_limit(resource: Resource, to: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(to, |inherited| inherited.min(to)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

fn read_task(input: &mut impl Read) -> io::Result<(Job, Vec<u8>)> {
    let job = postcard::from_bytes(&read_frame(input)?).map_err(io::Error::other)?;
    Ok((job, read_frame(input)?))
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut prefix = [0; 4];
    input.read_exact(&mut prefix)?;
    let mut payload = vec![0; u32::from_le_bytes(prefix) as usize];
    input.read_exact(&mut payload)?;
    Ok(payload)
}

fn finish(output: &mut File, answer: impl Serialize) -> io::Result<()> {
    let grown_large = private_memory_kb().is_some_and(|held| held > RESTING_LIMIT_KB);
    send(output, &Reply::Done { answer, grown_large })
}

fn send(output: &mut File, reply: &Reply<impl Serialize>) -> io::Result<()> {
    output.write_all(&protocol::frame(reply)?)
}

/// Resident memory that is not the program's own file, where the system tells.
fn private_memory_kb() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse().ok()
}
