//! Bodies go to workers while the gate gets on. Pages come back in the order sent, and documents as they are done.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use tokio::task::{JoinHandle, JoinSet};

use super::site_context::SiteContext;
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::lifecycle::{Record, UrlId};

/// How many pages may be in hand while they prove to be of no use, and so how far past its cut-off a trap can get.
const LEAST_ROOM: usize = 8;
/// And while they prove useful. A trap is given about as many before it is cut off.
const MOST_ROOM: usize = 32;
/// Many sites may each have so much in memory.
const MOST_BYTES_IN_HAND: usize = 3_500_000;

type Read = Result<(UrlId, Option<Extracted>)>;

/// What is worth waiting for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wait {
    Nothing,
    Pages,
    Everything,
}

pub(super) struct Readings<'a> {
    cx: SiteContext<'a>,
    /// Each with the size of the bytes that it holds.
    pages: VecDeque<(JoinHandle<Read>, usize)>,
    /// How many pages may be in hand, which is how far requests may run ahead of readings.
    room: usize,
    /// Stored pages that wait for a place among those being read.
    waiting: VecDeque<UrlId>,
    documents: JoinSet<Read>,
    sent: HashSet<UrlId>,
}

impl<'a> Readings<'a> {
    pub fn new(cx: SiteContext<'a>) -> Self {
        Self {
            cx,
            pages: VecDeque::new(),
            room: LEAST_ROOM,
            waiting: VecDeque::new(),
            documents: JoinSet::new(),
            sent: HashSet::new(),
        }
    }

    pub fn has_read(&self, id: UrlId) -> bool {
        self.sent.contains(&id)
    }

    pub fn note_use(&mut self, was_useful: bool) {
        self.room = if was_useful { self.room + 1 } else { self.room / 2 }.clamp(LEAST_ROOM, MOST_ROOM);
    }

    fn is_full(&self) -> bool {
        self.pages.len() >= self.room
            || self.pages.iter().map(|(_, size)| size).sum::<usize>() >= MOST_BYTES_IN_HAND
    }

    pub fn start(&mut self, record: &Record, bytes: Option<Vec<u8>>) {
        self.sent.insert(record.id);
        if !record.has_document() && self.is_full() {
            return self.waiting.push_back(record.id);
        }
        let size = bytes.as_ref().map_or(0, Vec::len);
        let (readers, own) = (Rc::clone(&self.cx.context.readers), record.clone());
        let read = async move { Ok((own.id, readers.read_copy(&own, bytes).await?)) };
        if record.has_document() {
            self.documents.spawn_local(read);
        } else {
            self.pages.push_back((tokio::task::spawn_local(read), size));
        }
    }

    /// The next reading that is still of its record's copy, with that record as it now stands.
    pub async fn next(&mut self, wait: Wait) -> Result<Option<(Record, Extracted)>> {
        while let Some((id, extracted)) = self.next_of_any(wait).await? {
            let record = self.cx.record(id)?;
            let wanted =
                record.copy.as_ref().filter(|copy| copy.unread.is_some()).map(|copy| copy.readable().0);
            if let Some(extracted) = extracted.filter(|extracted| Some(extracted.body.id) == wanted) {
                return Ok(Some((record, extracted)));
            }
        }
        Ok(None)
    }

    async fn next_of_any(&mut self, wait: Wait) -> Result<Option<(UrlId, Option<Extracted>)>> {
        if let Some(read) = self.documents.try_join_next() {
            return read?.map(Some);
        }
        let must_wait = wait >= Wait::Pages || self.is_full();
        if let Some((read, _)) = self.pages.pop_front_if(|(read, _)| must_wait || read.is_finished()) {
            let read = read.await??;
            while !self.is_full()
                && let Some(next) = self.waiting.pop_front()
            {
                self.start(&self.cx.record(next)?, None);
            }
            return Ok(Some(read));
        }
        if wait < Wait::Everything {
            return Ok(None);
        }
        match tokio::time::timeout(self.cx.context.time_to_read(), self.documents.join_next()).await {
            Ok(read) => read.transpose()?.transpose(),
            // What is left stays unread until the next run.
            Err(_) => {
                self.documents = JoinSet::new();
                Ok(None)
            }
        }
    }
}
