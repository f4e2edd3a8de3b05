//! New and changed texts, held back until the visit has been judged.
//!
//! A held copy is simply left unread in the store. Once it is believed, it is read again and taken in.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::site_context::SiteContext;
use super::stand_ins::discarded;
use crate::config::{Job, host_name};
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::discover::Prose;
use crate::lifecycle::departure::{A_WEEK, TWO_NIGHTS};
use crate::lifecycle::held::{Edit, Held, HeldTexts};
use crate::lifecycle::verdict::Verdict;
use crate::lifecycle::{Absence, Event, Judgement, Outcome, Record, Sketch, Trouble, UrlId};
use crate::markdown;
use crate::plan::revisit::LONGEST_WAIT;
use crate::store::{CurrentVersion, Learnt};
use crate::time::Timestamp;

/// An edit keeps at least this share of the old text.
const KEPT_BY_AN_EDIT: f64 = 0.5;
/// A page that is not about SEND must have this many words to be more than a notice.
const LEAST_PAGE_WORDS: usize = 150;
const MOST_ALIENS_FOLLOWED: u32 = 3;

/// Texts that have lately stood in for many of the site's pages. A short night may meet only one of them.
#[derive(Default, Serialize, Deserialize)]
struct Notices(Vec<Sketch>, Option<Timestamp>);

impl Learnt for Notices {
    const NAME: &'static str = "notices 1";
}

pub(super) struct Doubts<'a> {
    cx: SiteContext<'a>,
    pub held: HeldTexts,
    believed: HashSet<UrlId>,
    /// How long each held page that stands where a document was must do so to be believed.
    replacements: HashMap<UrlId, Option<std::time::Duration>>,
    had_harvest: bool,
    /// Hosts that have given something about children, education or disability.
    familiar: HashSet<String>,
    aliens: u32,
}

impl<'a> Doubts<'a> {
    pub fn new(cx: SiteContext<'a>, records: &[Record]) -> Result<Self> {
        let Notices(notices, at) = cx.learnt()?;
        let is_recent = at.is_some_and(|at| at.is_within(LONGEST_WAIT, cx.now()));
        let live_pages = records.iter().filter(|record| record.is_live() && !record.has_document());
        let held = HeldTexts::knowing(if is_recent { notices } else { Vec::new() });
        Ok(Self {
            cx,
            held,
            believed: HashSet::new(),
            replacements: HashMap::new(),
            had_harvest: records.iter().any(|record| record.standing.live_since.is_some()),
            familiar: live_pages
                .map(|record| host_name(&record.url))
                .collect::<HashSet<_>>()
                .into_iter()
                .map(Into::into)
                .collect(),
            aliens: 0,
        })
    }

    /// Says whether the verdict has let this URL's copy in. It is asked once for each reading.
    pub fn take_belief(&mut self, id: UrlId) -> bool {
        self.held.remove(id);
        self.replacements.remove(&id);
        self.believed.remove(&id)
    }

    pub fn believe(&mut self, id: UrlId) {
        self.believed.insert(id);
    }

    /// Whether a text is alien, and so is all else that its host has given.
    pub fn is_alien(&mut self, record: &Record, is_alien: impl FnOnce() -> bool) -> bool {
        let host = host_name(&record.url);
        let is_alien = self.cx.site.job == Job::Harvest && !self.familiar.contains(host) && is_alien();
        if is_alien {
            self.aliens += 1;
        } else if !self.familiar.contains(host) {
            self.familiar.insert(host.to_owned());
        }
        is_alien
    }

    /// A domain that has changed hands may have no end of pages.
    pub fn has_seen_enough_aliens(&self) -> bool {
        self.aliens > MOST_ALIENS_FOLLOWED
    }

    /// A first harvest has nothing to lose, so it is published as it comes. The other jobs report whatever they find.
    pub fn must_wait(&self, is_alien: bool) -> bool {
        self.cx.site.job == Job::Harvest && (self.had_harvest || is_alien)
    }

    /// How a new reading compares with the live text, which is `old_text`.
    pub fn compare(record: &Record, extracted: &Extracted, current: &CurrentVersion, old_text: &str) -> Edit {
        let words = |title: Option<&str>| {
            title.unwrap_or_default().replace(|letter: char| !letter.is_alphabetic(), "")
        };
        let is_blank_file = extracted.is_blank() && extracted.body.media.is_document();
        let kept = sketch(old_text, record).kept_in(&sketch(&extracted.reading.text, record));
        let [old_links, new_links] =
            [old_text, &extracted.reading.text].map(|text| text.matches("](").count());
        Edit {
            loses_links: old_links > 2 * new_links + 1,
            keeps_most_words: is_blank_file || kept >= KEPT_BY_AN_EDIT,
            keeps_title: is_blank_file
                || words(current.title.as_deref()) == words(extracted.reading.title.as_deref()),
            replaces_document: current.media.is_document() && !extracted.body.media.is_document(),
        }
    }

    /// `is_repeat` is whether another of the site's pages has the same text.
    pub fn hold(
        &mut self,
        record: &Record,
        extracted: &Extracted,
        prose: &Prose,
        held: Held,
        is_repeat: bool,
    ) {
        let held = Held {
            title: extracted.reading.title.clone().unwrap_or_default(),
            // Spam may stand under a page's old heading.
            mentions_send: prose.signs.send > 0 || (prose.is_headed_send && !held.is_foreign),
            body_mentions_send: prose.signs.send > 0,
            is_guidance: prose.signs.send > 0 && prose.is_substantial(),
            ..held
        };
        if held.edit.is_some_and(|edit| edit.replaces_document) {
            let is_guidance = prose.mentions_send() && prose.is_substantial();
            let is_real = !is_repeat && (is_guidance || prose.signs.words >= LEAST_PAGE_WORDS);
            self.replacements
                .insert(record.id, is_real.then_some(if prose.is_headed_send { TWO_NIGHTS } else { A_WEEK }));
        }
        self.held.add(
            record.id,
            held,
            (!extracted.is_blank()).then(|| sketch(&extracted.reading.text, record)),
        );
    }

    /// `text` is what the site gives for any address, so no held page that has turned into it is believed.
    pub fn condemn_like(&mut self, record: &Record, text: &str) {
        self.held.condemn_like(&sketch(text, record));
    }

    /// Discards what the verdict does not believe, and returns the rest, which are to be read again.
    pub async fn settle(&mut self, verdict: &Verdict) -> Result<Vec<Record>> {
        let (cx, mut believed) = (self.cx, Vec::new());
        if self.held.condemn(&verdict.stand_ins) {
            cx.learn(&Notices(self.held.notices(), Some(cx.now())))?;
        }
        cx.write_each(self.held.ids(), |id| {
            let record = cx.record(id)?;
            let Some((body, _)) =
                record.copy.as_ref().filter(|copy| copy.unread.is_some()).map(|copy| copy.readable())
            else {
                self.held.remove(id);
                return Ok(());
            };
            // A page that an earlier run left may come from an outage. It waits for tonight's answer.
            if !record.has_document()
                && (record.check.run != Some(cx.run) || record.check.outcome != Some(Outcome::Pending))
            {
                return Ok(());
            }
            self.held.remove(id);
            match self.objection(&record, verdict) {
                Some(judgement) => drop(cx.apply(id, Event::Read { body, judgement })?),
                None => {
                    self.believed.insert(id);
                    believed.push(record);
                }
            }
            Ok(())
        })
        .await?;
        Ok(believed)
    }

    fn objection(&mut self, record: &Record, verdict: &Verdict) -> Option<Judgement<'static>> {
        let replacement = self.replacements.remove(&record.id);
        if verdict.strayed.contains(&record.id) {
            return Some(discarded(
                Trouble::Doubted,
                "it gave a text that is not about SEND",
                Some(Absence::Strayed),
            ));
        }
        if verdict.stand_ins.contains(&record.id) {
            let detail = "it gave a text that stands in for other pages too";
            return Some(discarded(Trouble::Doubted, detail, Some(Absence::StandIn)));
        }
        if let Some(event) = &verdict.event {
            return Some(discarded(
                Trouble::Doubted,
                format!("its new text is not believed while the site is {}", event.health),
                None,
            ));
        }
        let waited = record
            .check
            .away
            .as_ref()
            .and_then(|away| away.since)
            .map(|since| self.cx.context.surely_now().since(since));
        let has_lasted = replacement?.zip(waited).is_some_and(|(wait, waited)| waited >= wait);
        (!has_lasted).then(|| {
            discarded(
                Trouble::WrongType,
                "it answered with a web page in place of its file",
                Some(Absence::Replaced),
            )
        })
    }
}

/// A notice may stand under each page's own heading, and quote its address.
fn sketch(text: &str, record: &Record) -> Sketch {
    const SKETCHED_BYTES: usize = 20_000;
    let text = &text[..text.floor_char_boundary(SKETCHED_BYTES)];
    let body =
        text.split_once('\n').filter(|(first, _)| first.starts_with('#')).map_or(text, |(_, body)| body);
    let plain = markdown::plain(body);
    Sketch::of(&if record.url.path() == "/" { plain } else { plain.replace(record.url.path(), "") })
}
