//! The one writer of a URL's state.

use rusqlite::params;

use super::values::Compact;
use super::{Result, Store};
use crate::config::host_name;
use crate::fetch::Trust;
use crate::lifecycle::{
    self, Away, ChangeKind, Check, Copy, Effect, Event, Facts, Found, Record, Standing, Traits, Transition,
    UrlId,
};
use crate::time::Timestamp;

impl Store {
    /// Loads the row, steps it and writes it, in one transaction. Returns it as it then stands.
    pub fn apply(&self, id: UrlId, event: Event, facts: Facts) -> Result<Record> {
        self.write(|| {
            let before = self.record(id)?;
            let Transition { mut record, effects } = lifecycle::step(&before, event, facts);
            let (mut announced, mut words_changed, mut wording) = (Vec::new(), (0, 0), None);
            for effect in effects {
                match effect {
                    Effect::AddVersion(text) => {
                        let is_whole = self.add_version(&record, facts.run, text)?;
                        wording = record.traits.text_hash.filter(|_| is_whole);
                        words_changed = text.words_changed;
                    }
                    Effect::Change(kind) => self.add_change(&record, kind, words_changed, facts)?,
                    Effect::Announce(other) => announced.push(other),
                    Effect::Observe { changed } => self.observe(&mut record, changed, facts.now)?,
                    Effect::DistrustValidators => {
                        self.lower_trust(host_name(record.copied_from()), Trust::None, facts.now)?;
                    }
                    Effect::RestoreCopy => record.copy = self.copy_of_version(&record)?,
                    Effect::TakeVersions { from, own } => self.take_versions(&record, from, own)?,
                }
            }
            self.save(&before, &record)?;
            if let Some(outcome) = record.check.outcome.filter(|_| record.check != before.check) {
                log::debug!(
                    "{}: {} is {outcome} {}",
                    record.site,
                    record.url,
                    record.check.detail.as_deref().unwrap_or_default()
                );
            }
            // A link's text counts towards the type, the topics and the period.
            let is_renamed = record.is_live() && record.found.link_text != before.found.link_text;
            let is_announced = announced.contains(&id);
            let has_new_entry = (is_announced || is_renamed) && self.update_entry(id, wording)?;
            if is_announced || has_new_entry {
                self.give_next_seq(id)?;
            }
            for other in announced.into_iter().filter(|other| *other != id) {
                if self.is_live(other)? {
                    self.announce(other)?;
                }
            }
            Ok(record)
        })
    }

    fn is_live(&self, id: UrlId) -> Result<bool> {
        Ok(self.optional("SELECT 1 FROM url WHERE id = ? AND state = 'live'", [id], |_| Ok(()))?.is_some())
    }

    fn observe(&self, record: &mut Record, changed: bool, now: Timestamp) -> Result<()> {
        let last_modified = record.copy.as_ref().and_then(|copy| copy.validators.last_modified.as_deref());
        let last_modified = last_modified.and_then(Timestamp::from_http_date);
        let check = &mut record.check;
        self.amend_site_history(&record.site, |site| {
            check.history.observe(site, check.last_checked.unwrap_or(now), changed, last_modified);
        })
    }

    /// A URL that is new in a run stays new if it then changes.
    fn add_change(
        &self,
        record: &Record,
        kind: ChangeKind,
        words_changed: (u64, u64),
        facts: Facts,
    ) -> Result<()> {
        let (id, version) = (record.id, record.standing.version);
        let (added, removed) = match kind {
            ChangeKind::New => (self.words_in_version(id, version)?, 0),
            ChangeKind::Changed => words_changed,
            ChangeKind::Gone => (0, 0),
        };
        self.execute(
            "INSERT INTO change (run, url, kind, version, words_added, words_removed) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET kind = iif(kind = 'new' AND ?3 = 'changed', kind, ?3), version = ?4,
                                       words_added = ?5, words_removed = ?6",
            params![facts.run, id, kind, version, added, removed],
        )?;
        Ok(())
    }

    /// Only the parts that differ are written, as each has indexes of its own.
    fn save(&self, before: &Record, after: &Record) -> Result<()> {
        let id = after.id;
        if after.found != before.found {
            self.save_found(id, &after.found)?;
        }
        if after.standing != before.standing {
            self.save_standing(id, &after.standing)?;
        }
        if after.check != before.check {
            self.save_check(id, &after.check)?;
        }
        if after.traits != before.traits {
            self.save_traits(id, after.traits)?;
        }
        if after.copy != before.copy {
            self.save_copy(id, before.copy.as_ref(), after.copy.as_ref())?;
        }
        Ok(())
    }

    fn save_found(&self, id: UrlId, found: &Found) -> Result<usize> {
        let Found { address, admission, hops, is_file, on, link_text, link_heading, in_sitemap, in_feed } =
            found;
        self.execute(
            "UPDATE url SET address = ?, admission = ?, hops = ?, is_file = ?, found_on = ?, link_text = ?, link_heading = ?,
                            in_sitemap = ?, in_feed = ? WHERE id = ?",
            params![address, admission, hops, is_file, on, link_text, link_heading, in_sitemap, in_feed, id],
        )
    }

    fn save_standing(&self, id: UrlId, standing: &Standing) -> Result<usize> {
        let Standing { state, gone_reason, moved_to, alias_of, version, noindex, .. } = standing;
        let Standing { first_seen, live_since, last_changed, unlinked_since, unreachable_since, .. } =
            standing;
        self.execute(
            "UPDATE url SET state = ?, gone_reason = ?, moved_to = ?, alias_of = ?, version = ?, noindex = ?,
                            first_seen = ?, live_since = ?, last_changed = ?, unlinked_since = ?, unreachable_since = ?
             WHERE id = ?",
            params![
                state, gone_reason, moved_to, alias_of, version, noindex, first_seen, live_since, last_changed,
                unlinked_since, unreachable_since, id
            ],
        )
    }

    fn save_check(&self, id: UrlId, check: &Check) -> Result<usize> {
        let Check { run, outcome, detail, status, last_tried, last_checked, challenged_at, history, .. } =
            check;
        let (trouble_since, trouble_run) = check.trouble.map(|(_, since, run)| (since, run)).unzip();
        let (cleared, cleared_run) = check.cleared.unzip();
        let (away_since, leads_to) = match &check.away {
            Some(Away { since, to, .. }) => (*since, to.as_ref()),
            None => (None, None),
        };
        self.execute(
            "UPDATE url SET run = ?, outcome = ?, detail = ?, status = ?, last_tried = ?, last_checked = ?, trouble = ?,
                            trouble_since = ?, trouble_run = ?, cleared = ?, cleared_run = ?, challenged_at = ?,
                            absence = ?, away_since = ?, leads_to = ?, target = ?, history = ? WHERE id = ?",
            params![
                run, outcome, detail, status, last_tried, last_checked, check.trouble(), trouble_since, trouble_run,
                cleared, cleared_run, challenged_at, check.absence(), away_since, leads_to, check.target(),
                Compact(Some(history)), id
            ],
        )
    }

    fn save_traits(&self, id: UrlId, traits: Traits) -> Result<usize> {
        let Traits { text_hash, mentions_send, is_untitled, is_filler, needs_browser } = traits;
        self.execute(
            "UPDATE url SET text_hash = ?, mentions_send = ?, is_untitled = ?, is_filler = ?, needs_browser = ? WHERE id = ?",
            params![text_hash, mentions_send, is_untitled, is_filler, needs_browser, id],
        )
    }

    /// Also drops any body that nothing refers to any more.
    fn save_copy(&self, id: UrlId, old: Option<&Copy>, new: Option<&Copy>) -> Result<usize> {
        let bodies = |copy: Option<&Copy>| copy.map_or([None; 2], |copy| [Some(copy.body), copy.rendered]);
        if bodies(old) != bodies(new) {
            let [body, rendered] = bodies(new);
            self.execute("UPDATE url SET body = ?, rendered = ? WHERE id = ?", params![body, rendered, id])?;
            bodies(old).into_iter().flatten().try_for_each(|body| self.release_body(body))?;
        }
        let Some(Copy {
            answered_by, validators, content_type, media, robots_tag, copied_at, unread, ..
        }) = new
        else {
            return self.execute(
                "UPDATE url SET etag = NULL, last_modified = NULL, unread = NULL WHERE id = ?",
                [id],
            );
        };
        self.execute(
            "UPDATE url SET answered_by = ?, etag = ?, last_modified = ?, content_type = ?, media_type = ?,
                            robots_tag = ?, copied_at = ?, unread = ? WHERE id = ?",
            params![
                answered_by,
                validators.etag,
                validators.last_modified,
                content_type,
                media,
                robots_tag,
                copied_at,
                unread,
                id
            ],
        )
    }
}
