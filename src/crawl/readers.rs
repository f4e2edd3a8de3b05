//! From a stored body to its text. Pages, documents and OCR each have workers of their own, so none waits for another.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use url::Url;

use super::{Result, Surroundings};
use crate::discover::platforms;
use crate::extract::fingerprint::Fingerprints;
use crate::extract::{self, MediaType, Reading, Style, TextStatus};
use crate::large::{COMPARING_COST, MemoryBudget, off_thread};
use crate::lifecycle::{BodyId, Record, RunId, Shortfall, Text, UrlId};
use crate::report::in_full;
use crate::store::Store;
use crate::word_diff;
use crate::worker::{Pool, Task};

/// The large bodies that may be read at once. Each is in our memory and in its worker's, which needs as much again.
const READING_MB: u32 = 64;
/// Likewise for sitemaps, until their entries have been taken in.
const SITEMAPS_MB: u32 = 16;

/// How many pages a worker is sent beyond the one that it reads, so that it has work while the crawl's thread is busy.
const PAGES_AHEAD: usize = 31;

/// A stored body, with what is needed to read it.
#[derive(Clone)]
pub(super) struct Body {
    pub id: BodyId,
    pub media: MediaType,
    pub url: Url,
    pub content_type: Option<String>,
}

impl Body {
    pub fn of(record: &Record) -> Option<Self> {
        let copy = record.copy.as_ref()?;
        let (id, content_type) = copy.readable();
        Some(Self {
            id,
            media: copy.media,
            url: record.copied_from().clone(),
            content_type: content_type.map(Into::into),
        })
    }

    fn task(&self, bytes: Vec<u8>) -> Task {
        let (url, content_type) = (self.url.clone(), self.content_type.clone());
        Task { body: bytes, media: self.media, url, content_type, style: Style::Markdown }
    }
}

/// What came of reading a body.
pub(super) struct Extracted {
    pub body: Body,
    pub reading: Reading,
    pub fingerprint: [u8; 32],
    /// The hash of its words alone, unless it has none.
    pub text_hash: Option<[u8; 32]>,
    pub shortfall: Option<Shortfall>,
    /// As in `Text`, once `count_changed_words` has been called.
    words_changed: (u64, u64),
}

impl Extracted {
    pub fn text(&self) -> Text<'_> {
        let Self { fingerprint, shortfall, words_changed, .. } = *self;
        Text { reading: &self.reading, fingerprint, shortfall, words_changed }
    }

    pub async fn count_changed_words(&mut self, store: &Store, record: &Record) -> Result<()> {
        if let Some(old) = store.current_version(record)?.filter(|old| old.fingerprint != self.fingerprint) {
            let old = store.text_of_version(record.id, old.number)?;
            let new = store.stripped(record.id, &self.reading)?.0.into_owned();
            let cost = (old.len() + new.len()) * COMPARING_COST;
            self.words_changed = off_thread(cost, move || word_diff::count(&old, &new)).await;
        }
        Ok(())
    }

    pub fn is_blank(&self) -> bool {
        self.reading.text.trim().is_empty()
    }

    /// Whether it lacks, for a reason of ours or through damage, what a text of this status had.
    pub fn falls_short_of(&self, status: TextStatus) -> bool {
        let had_text = matches!(status, TextStatus::Ok | TextStatus::Ocr);
        let lacks_ocr =
            self.shortfall == Some(Shortfall::Ocr) && (status == TextStatus::Ocr || self.is_blank());
        had_text && (self.reading.status == TextStatus::Unreadable || lacks_ocr)
    }
}

pub(super) struct Readers {
    run: RunId,
    store: Rc<Store>,
    pub pages: Pool,
    documents: Pool,
    /// A body is loaded from the store only when there is a worker and memory for it.
    page_turns: Semaphore,
    document_turns: Semaphore,
    reading_memory: MemoryBudget,
    pub sitemap_memory: MemoryBudget,
    scans: Pool,
    /// Scans take turns a page at a time, so a short one never waits for the whole of a long one.
    scan_turn: Semaphore,
    has_ocr: bool,
    /// Each body that has been through OCR in this run, with why that stopped short if it did.
    ocr: RefCell<HashMap<BodyId, Option<String>>>,
    /// The URLs of each site whose copies have been through OCR.
    scanned: RefCell<BTreeMap<String, Vec<UrlId>>>,
    background: RefCell<JoinSet<Result<()>>>,
}

impl Readers {
    pub fn new(run: RunId, store: Rc<Store>, around: &Surroundings) -> Self {
        // The crawl's own thread needs a core, and a worker for each of the others would only take memory.
        let half = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        let (pages, documents) = (half.min(2), half.min(4));
        let pool = |size| Pool::new(around.program.clone(), size);
        Self {
            run,
            store,
            pages: pool(pages).sending_ahead(PAGES_AHEAD),
            documents: pool(documents).sending_ahead(1),
            // One more than the workers, so that the next body is ready for whichever is free first.
            page_turns: Semaphore::new(pages + 1),
            document_turns: Semaphore::new(documents + 1),
            reading_memory: MemoryBudget::of_megabytes(READING_MB),
            sitemap_memory: MemoryBudget::of_megabytes(SITEMAPS_MB),
            scans: pool(1),
            scan_turn: Semaphore::new(1),
            has_ocr: extract::has_ocr(),
            ocr: RefCell::default(),
            scanned: RefCell::default(),
            background: RefCell::default(),
        }
    }

    /// Reads a body, from `bytes` if they are to hand. None if it has been replaced and dropped meanwhile.
    pub async fn read(&self, body: Body, bytes: Option<Vec<u8>>) -> Result<Option<Extracted>> {
        let is_document = body.media.is_document();
        let (bytes, _room) = match bytes {
            Some(bytes) => (bytes, None),
            None => {
                // A page has a small limit of its own, and must not wait behind documents.
                let (size, turns) = match is_document {
                    true => (self.store.body_size(body.id)?, &self.document_turns),
                    false => (0, &self.page_turns),
                };
                let room = (self.reading_memory.reserve(size).await, turns.acquire().await);
                let Some(bytes) = self.store.load_body(body.id).await? else { return Ok(None) };
                (bytes, Some(room))
            }
        };
        let (pool, recognised) = match is_document {
            true => (&self.documents, self.store.recognitions(body.id)?),
            false => (&self.pages, Vec::new()),
        };
        let (mut reading, Fingerprints { content, wording }, shortfall) = match pool
            .read_text(body.task(bytes), recognised)
            .await?
        {
            Ok((reading, prints)) if reading.awaiting_ocr.is_empty() => (reading, prints, None),
            Ok((reading, prints)) => (self.with_state_of_ocr(reading, body.id), prints, Some(Shortfall::Ocr)),
            Err(crash) => (
                Reading::failed(TextStatus::Unreadable, crash.to_string()),
                Fingerprints::of(""),
                Some(Shortfall::Crash),
            ),
        };
        reading.title = platforms::title(&body.url, &reading).or(reading.title);
        let text_hash = (!reading.text.trim().is_empty()).then_some(wording);
        // A document with no text is compared by its bytes.
        let fingerprint =
            if is_document && text_hash.is_none() { self.store.body_sha256(body.id)? } else { Some(content) };
        Ok(fingerprint.map(|fingerprint| Extracted {
            body,
            reading,
            fingerprint,
            text_hash,
            shortfall,
            words_changed: (0, 0),
        }))
    }

    fn with_state_of_ocr(&self, mut reading: Reading, body: BodyId) -> Reading {
        match self.ocr.borrow().get(&body) {
            Some(Some(why)) => reading.detail = Some(format!("OCR failed, and will be tried again: {why}")),
            None if self.has_ocr && reading.status == TextStatus::NoTextLayer => {
                (reading.status, reading.detail) =
                    (TextStatus::Pending, Some("it is waiting for OCR".to_owned()));
            }
            _ => {}
        }
        reading
    }

    /// Reads a record's copy. Its old versions are first brought up to this extractor, so that like is compared
    /// with like.
    pub async fn read_copy(
        self: &Rc<Self>,
        record: &Record,
        bytes: Option<Vec<u8>>,
    ) -> Result<Option<Extracted>> {
        let Some(body) = Body::of(record) else { return Ok(None) };
        if record.standing.version > 0 {
            self.read_versions_again(&record.site, record.id, false).await?;
        }
        self.read(body, bytes).await
    }

    /// `with_unfinished` takes in the versions that this extractor has read, but not whole.
    async fn read_versions_again(
        self: &Rc<Self>,
        site: &str,
        id: UrlId,
        with_unfinished: bool,
    ) -> Result<()> {
        for version in self.store.versions_to_read_again(id, with_unfinished, self.has_ocr)? {
            let body = Body {
                id: version.body,
                media: version.media,
                url: version.base,
                content_type: version.content_type,
            };
            let Some(extracted) = self.read(body, None).await? else { continue };
            self.queue_for_ocr(site, id, &extracted);
            if extracted.falls_short_of(version.status) {
                self.store.keep_text(version.id, extracted.shortfall.unwrap_or(Shortfall::Crash))?;
            } else {
                self.store.replace_text(id, version.id, extracted.text())?;
            }
        }
        Ok(())
    }

    /// Reads again, with no request, whatever an older extractor read or this one did not finish.
    pub fn start_catching_up(self: &Rc<Self>) -> Result<()> {
        let (readers, outdated) = (self.clone(), self.store.urls_to_read_again(self.has_ocr)?);
        self.background.borrow_mut().spawn_local(async move {
            for id in outdated {
                let site = readers.store.site_of(id)?;
                let read = readers.read_versions_again(&site, id, true).await;
                readers.contain(&site, read)?;
            }
            Ok(())
        });
        Ok(())
    }

    /// Whether OCR has yet to add to this reading in this run.
    pub fn will_try_ocr(&self, extracted: &Extracted) -> bool {
        self.has_ocr
            && !extracted.reading.awaiting_ocr.is_empty()
            && !self.ocr.borrow().contains_key(&extracted.body.id)
    }

    /// Says whether OCR has yet to add to this reading in this run.
    pub fn queue_for_ocr(self: &Rc<Self>, site: &str, id: UrlId, extracted: &Extracted) -> bool {
        if !self.will_try_ocr(extracted) {
            return false;
        }
        let (body, pictures) = (extracted.body.clone(), extracted.reading.awaiting_ocr.clone());
        let (readers, site) = (self.clone(), site.to_owned());
        self.background.borrow_mut().spawn_local(async move {
            let scanned = readers.scan(&site, id, &body, pictures).await;
            readers.contain(&site, scanned)
        });
        true
    }

    async fn scan(self: &Rc<Self>, site: &str, id: UrlId, body: &Body, pictures: Vec<u32>) -> Result<()> {
        let mut failure = None;
        for picture in pictures {
            let _turn = self.scan_turn.acquire().await;
            // Another URL may have the same body.
            if self.store.has_recognised(body.id, picture)? {
                continue;
            }
            let Some(bytes) = self.store.load_body(body.id).await? else { return Ok(()) };
            match self.scans.recognise(&body.task(bytes), picture).await? {
                Ok(words) => self.store.save_recognition(body.id, picture, &words)?,
                Err(why) => {
                    self.store.add_note(
                        self.run,
                        site,
                        &format!("OCR failed on {}, and will be tried again: {why}", body.url),
                    )?;
                    failure = Some(why);
                    break;
                }
            }
        }
        self.ocr.borrow_mut().insert(body.id, failure);
        self.read_versions_again(site, id, true).await?;
        self.scanned.borrow_mut().entry(site.to_owned()).or_default().push(id);
        Ok(())
    }

    /// A fault in one site's work is reported, and does not stop the others'.
    pub fn contain<T>(&self, site: &str, result: Result<T>) -> Result<()> {
        match result {
            Err(fault) if !fault.ends_the_run() => {
                Ok(self.store.save_fault(self.run, site, &in_full(&fault))?)
            }
            other => other.map(drop),
        }
    }

    /// Passes on the failure of any background work that has ended.
    pub fn check(&self) -> Result<()> {
        std::iter::from_fn(|| self.background.borrow_mut().try_join_next()).try_for_each(|ended| ended?)
    }

    /// Waits for all background work, and for whatever that starts.
    pub async fn finish(&self) -> Result<()> {
        while !self.background.borrow().is_empty() {
            let mut background = self.background.take();
            while let Some(ended) = background.join_next().await {
                ended??;
            }
        }
        Ok(())
    }

    pub fn take_scanned(&self) -> BTreeMap<String, Vec<UrlId>> {
        self.scanned.take()
    }

    /// Ends all background work. What it had not read is left for the next run.
    pub async fn stop(&self) {
        self.background.take();
        for pool in [&self.pages, &self.documents, &self.scans] {
            pool.close().await;
        }
    }
}
