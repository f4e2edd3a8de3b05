//! Putting a job's question to our copy of a page, unless that body has answered it before.

use std::collections::HashMap;

use crate::crawl::Result;
use crate::crawl::readers::Body;
use crate::crawl::visit::site_context::SiteContext;
use crate::jobs::{self, Examined, Question};
use crate::lifecycle::{Record, UrlId};
use crate::store::sha256;

#[derive(Default)]
pub(super) struct Examiner {
    pub answers: HashMap<UrlId, Examined>,
}

impl Examiner {
    pub async fn examine(
        &mut self,
        cx: SiteContext<'_>,
        record: &Record,
        question: Question,
    ) -> Result<Option<&Examined>> {
        let Some(body) = Body::of(record).filter(|body| !body.media.is_document()) else { return Ok(None) };
        let hash = sha256(format!("{} {} {question:?}", jobs::VERSION, crate::extract::VERSION).as_bytes());
        let answer = match cx.store.examination(record.id, body.id, hash)? {
            Some(answer) => answer,
            None => {
                let bytes = cx.store.body(body.id)?;
                let answer = cx
                    .context
                    .readers
                    .pages
                    .examine(question, &bytes, &body.url, body.content_type.as_deref())
                    .await?;
                cx.store.save_examination(record.id, body.id, hash, &answer)?;
                answer
            }
        };
        Ok(Some(self.answers.entry(record.id).insert_entry(answer).into_mut()))
    }
}
