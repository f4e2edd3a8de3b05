//! Taking a body, or a 304, as our copy of a URL. Body, validators and outcome commit together.

use url::Url;

use super::Visit;
use crate::config::host_name;
use crate::crawl::Result;
use crate::extract::MediaType;
use crate::fetch::{Response, Trust};
use crate::rules::canonical::canonical;
use crate::store::{Copy, Outcome, Packed, Record, State, Trouble, Unread};

/// Servers add comments after `</html>`.
const ENDING_WITHIN: usize = 4096;
/// Packing a larger body would hold up other visits.
const PACKED_APART_FROM: usize = 4_000_000;

impl Visit<'_> {
    pub(super) fn take_not_modified(&mut self, record: Record, response: Response) -> Result<()> {
        let Some(mut copy) = record.copy.clone() else { return Ok(()) };
        copy.robots_tag = robots_tag(&response).or(copy.robots_tag);
        copy.validators.update(response.validators);
        self.take_copy(record, copy, None, None)
    }

    pub(super) async fn take_body(
        &mut self,
        mut record: Record,
        url: &Url,
        mut response: Response,
        is_doubted: bool,
    ) -> Result<()> {
        let media = MediaType::sniff(&response.body, response.content_type());
        let is_readable = media == MediaType::Html || (media.is_document() && self.conduct.reads_documents);
        let was_file =
            record.copy.as_ref().is_some_and(|copy| !matches!(copy.media, MediaType::Html | MediaType::Text));
        let is_no_file = matches!(media, MediaType::Html | MediaType::Text);
        if response.body.is_empty() || (record.is_live() && (!is_readable || (was_file && is_no_file))) {
            let what = if response.body.is_empty() {
                "an empty body".to_owned()
            } else {
                format!("{media} in place of what it was")
            };
            return self.take_failure(
                &mut record,
                Trouble::WrongType,
                false,
                format!("it answered with {what}"),
            );
        }
        if self.is_cut_short(&record, &response)? {
            let detail = "the response was cut short: it had no length, and lacks its ending".to_owned();
            return self.take_failure(&mut record, Trouble::Network, true, detail);
        }
        if !is_readable {
            return self.store.write(|| self.pass_over(&mut record, media));
        }
        let (bytes, packed) = pack(std::mem::take(&mut response.body)).await?;
        let record = self.store.record(record.id)?;
        let copy = Copy {
            body: Default::default(),
            rendered: None,
            answered_by: Some(canonical(url.clone())).filter(|address| *address != record.url),
            content_type: response.content_type().map(Into::into),
            media,
            robots_tag: robots_tag(&response),
            copied_at: self.context.now(),
            unread: Some(if is_doubted { Unread::Doubted } else { Unread::Fetched }),
            validators: response.validators,
        };
        if is_doubted
            && copy.validators.would_match_by_date_alone()
            && self.store.trust(host_name(url), copy.copied_at)? == Trust::Full
        {
            self.store.lower_trust(host_name(url), Trust::DateAlone, copy.copied_at)?;
        }
        // A document waits its turn in the store, not in memory.
        let bytes = (!media.is_document()).then_some(bytes);
        self.take_copy(record, copy, Some(packed), bytes)
    }

    /// A body that runs until the connection closes shows a cut only by lacking the ending that it used to have.
    fn is_cut_short(&self, record: &Record, response: &Response) -> Result<bool> {
        let has_ending = |body: &[u8]| {
            let tail = body[body.len().saturating_sub(ENDING_WITHIN)..].to_ascii_lowercase();
            [&b"%%eof"[..], b"</html>"].iter().any(|ending| memchr::memmem::find(&tail, ending).is_some())
        };
        let is_framed = response.header("content-length").or(response.header("transfer-encoding")).is_some();
        let Some(old) = record.copy.as_ref().filter(|_| !is_framed && !has_ending(&response.body)) else {
            return Ok(false);
        };
        let is_beginning_of = |old: Vec<u8>| has_ending(&old) && response.body.len() < old.len();
        Ok(is_beginning_of(self.store.body(old.body)?))
    }

    /// Takes what another site's visit fetched in this run, and asks the server nothing.
    pub(super) fn take_twin(&mut self, mut record: Record, twin: Record) -> Result<()> {
        if let Some(trouble) = twin.check.trouble().filter(|_| twin.check.outcome != Some(Outcome::Pending)) {
            return self.end_in_trouble(&mut record, trouble, twin.check.detail.unwrap_or_default());
        }
        let Some(copy) = twin.copy else { return Ok(()) };
        self.take_copy(record, Copy { rendered: None, unread: Some(Unread::Fetched), ..copy }, None, None)
    }

    /// Makes `copy` the record's own, with `packed` as its body if that is given. Only what is new is read.
    fn take_copy(
        &mut self,
        mut record: Record,
        mut copy: Copy,
        packed: Option<Packed>,
        bytes: Option<Vec<u8>>,
    ) -> Result<()> {
        let (run, now) = (self.context.run, self.context.now());
        self.checked += 1;
        self.context.tries.borrow_mut().remove(&record.id);
        let must_read = self.store.write(|| -> Result<bool> {
            if let Some(packed) = &packed {
                copy.body = self.store.add_body(packed)?;
            }
            // A redirect leaves its target among the links: reading a page replaces them, and a document has none.
            let was_away = record.check.outcome == Some(Outcome::Redirected)
                || record.check.trouble() == Some(Trouble::Diverted);
            if was_away && copy.media.is_document() {
                self.store.save_links(record.id, &[])?;
            }
            let is_settled = matches!(record.standing.state, State::Live | State::Aside)
                && !was_away
                && !record.traits.needs_browser;
            match record
                .copy
                .as_ref()
                .filter(|old| old.body == copy.body && old.robots_tag == copy.robots_tag)
            {
                Some(old) if is_settled && old.unread.is_none() => {
                    (copy.rendered, copy.unread) = (old.rendered, None)
                }
                _ => {
                    copy.unread =
                        copy.unread.filter(|unread| *unread != Unread::Stored).or(Some(Unread::Fetched))
                }
            }
            let must_read = copy.unread.is_some();
            // New data may lie behind an unchanged shell, so its scripts are run again.
            copy.rendered = copy.rendered.filter(|_| !must_read);
            self.store.save_copy(&mut record, Some(copy))?;
            let why_aside =
                record.check.detail.take().filter(|_| record.check.outcome == Some(Outcome::Skipped));
            record.check.end(run, Outcome::Pending, None);
            record.check.last_checked = Some(now);
            if !must_read {
                let outcome = if record.is_live() { Outcome::Unchanged } else { Outcome::Skipped };
                self.context.readers.conclude(&mut record, outcome, why_aside)?;
                return Ok(false);
            }
            if record.has_document() && record.standing.version == 0 {
                self.store.publish(&mut record, Some(now))?;
            }
            self.store.save_check(record.id, &record.check)?;
            Ok(true)
        })?;
        if must_read {
            self.start_reading(&record, bytes);
        }
        Ok(())
    }

    fn pass_over(&mut self, record: &mut Record, media: MediaType) -> Result<()> {
        self.checked += 1;
        self.store.set_aside(record)?;
        self.store.save_copy(record, None)?;
        record.check.clear(self.context.run);
        let detail = format!("it is {media}, which this job does not read");
        self.end_with_nothing_to_read(record, Outcome::Skipped, detail)
    }
}

async fn pack(bytes: Vec<u8>) -> Result<(Vec<u8>, Packed)> {
    let is_small = bytes.len() < PACKED_APART_FROM;
    let work = move || Packed::new(&bytes).map(|packed| (bytes, packed));
    Ok(if is_small { work()? } else { tokio::task::spawn_blocking(work).await?? })
}

fn robots_tag(response: &Response) -> Option<String> {
    Some(response.headers_named("x-robots-tag").collect::<Vec<_>>().join("\n")).filter(|tag| !tag.is_empty())
}
