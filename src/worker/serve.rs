//! The worker's side: take on limits, then answer tasks until the parent goes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::{process, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Resource, Rlimit, Signal, getpid, getrlimit, kill_process_group, setrlimit};
use serde::Serialize;

use super::protocol::{self, Job, MEMORY_LIMIT_MB, Reply, Step};
use crate::extract::fingerprint::Fingerprints;
use crate::extract::{self, Ocr, Source};
use crate::jobs;

/// A worker that still holds more than this after a task asks to be replaced. The sample PDFs leave one
/// with 22 MB, and replacing it as often as that would cost 3% of the time.
const RESTING_LIMIT_KB: u64 = 32 * 1024;

/// The whole life of a worker process.
pub fn serve() -> io::Result<()> {
    lower_limit(Resource::Core, 0)?;
    // Other systems do not count mapped memory as data, so the limit would mean nothing there.
    if cfg!(target_os = "linux") {
        lower_limit(Resource::Data, MEMORY_LIMIT_MB << 20)?;
    }
    let mut output = Output::open()?;
    #[cfg(target_os = "linux")]
    super::confine::confine();
    // The parent's death must be noticed in the middle of a task too.
    thread::Builder::new().spawn(|| {
        let _ = retry_on_intr(|| poll(&mut [PollFd::new(&io::stdin(), PollFlags::HUP)], None));
        // Our process group holds any tesseract that we started. Run by hand, we may not lead one.
        let _ = kill_process_group(getpid(), Signal::KILL);
        process::exit(0);
    })?;

    let mut input = io::stdin().lock();
    while let Ok((job, body)) = read_task(&mut input) {
        match job {
            Job::Read { media, url, content_type, style, step } => {
                let source = Source { body, media, url: &url, content_type: content_type.as_deref() };
                match step {
                    Step::All => {
                        // If the parent cannot be told, it has gone, and the other thread is about to end us.
                        let mut still_working = || drop(output.send(&Reply::<()>::Working));
                        let reading = extract::read(source, style, Ocr::now(&mut still_working));
                        output.finish(reading)?;
                    }
                    Step::Text { recognised } => {
                        let reading = extract::read(source, style, Ocr::earlier(recognised));
                        output.finish((&reading, Fingerprints::of(&reading.text)))?;
                    }
                    Step::Recognise { picture } => {
                        output.finish(extract::recognise(source, style, picture))?
                    }
                }
            }
            Job::Sitemap => output.finish(extract::sitemap::read(&body))?,
            Job::Examine { question, url, content_type } => {
                output.finish(jobs::examine(&question, &body, &url, content_type.as_deref()))?;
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
    let length = u32::from_le_bytes(prefix) as usize;
    let mut payload = Vec::with_capacity(length);
    match input.take(length as u64).read_to_end(&mut payload)? {
        read if read == length => Ok(payload),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

struct Output {
    pipe: File,
    /// The kernel's account of this process, which could not be opened once it is confined.
    status: Option<File>,
}

impl Output {
    fn open() -> io::Result<Self> {
        // Standard output looks for line ends in all that it is given; a file does not.
        let pipe = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        Ok(Self { pipe, status: File::open("/proc/self/statm").ok() })
    }

    fn finish(&mut self, answer: impl Serialize) -> io::Result<()> {
        let grown_large = self.private_memory_kb().is_some_and(|held| held > RESTING_LIMIT_KB);
        self.send(&Reply::Done { answer, grown_large })
    }

    fn send(&mut self, reply: &Reply<impl Serialize>) -> io::Result<()> {
        self.pipe.write_all(&protocol::frame(reply)?)
    }

    /// Resident memory that is not the program's own file, where the system tells.
    fn private_memory_kb(&self) -> Option<u64> {
        let mut status = [0; 256];
        let length = self.status.as_ref()?.read_at(&mut status, 0).ok()?;
        // In pages: all that is mapped, what is resident, and how much of that is from files.
        let mut counts =
            str::from_utf8(&status[..length]).ok()?.split(' ').skip(1).flat_map(str::parse::<u64>);
        Some(counts.next()?.checked_sub(counts.next()?)? * rustix::param::page_size() as u64 / 1024)
    }
}
