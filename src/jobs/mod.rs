//! What the audit, monitor, profile and scan make of a page. Nothing here touches a socket, SQL or the clock.

pub mod audit;
mod finding;
pub mod monitor;
mod passages;
pub mod preview;
pub mod profile;
pub mod scan;
mod standing;

use serde::{Deserialize, Serialize};
use url::Url;

pub use finding::{DatedFinding, Finding, Rule};
pub use standing::{JobStanding, Turnout};

use crate::extract::html::{self, Page, TooComplex};

/// Raised whenever a reader improves, so that stored pages are examined again.
pub const VERSION: u32 = 3;

/// What a job wants to know of a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Question {
    Audit(audit::WordList),
    Preview,
    Profile(profile::PageKind),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Examined {
    Audit(audit::PageAudit),
    Preview(Box<preview::Preview>),
    Profile(profile::Clues),
    /// With the reason.
    Unreadable(String),
}

impl Examined {
    pub fn why_unreadable(self) -> Option<String> {
        match self {
            Self::Unreadable(why) => Some(why),
            _ => None,
        }
    }
}

/// Examines a page in this process. Foreign bytes go through `worker::Pool`, which calls this.
pub fn examine(question: &Question, body: &[u8], url: &Url, content_type: Option<&str>) -> Examined {
    let answer = || -> Result<Examined, TooComplex> {
        let tree = html::parse(body, content_type)?;
        let page = Page::of(&tree, url)?;
        Ok(match question {
            Question::Audit(words) => Examined::Audit(audit::examine(&page, words)),
            Question::Preview => Examined::Preview(Box::new(preview::Preview::of(&page))),
            Question::Profile(page_kind) => Examined::Profile(profile::Clues::of(&page, &tree, *page_kind)),
        })
    };
    answer().unwrap_or_else(|refusal| Examined::Unreadable(refusal.to_string()))
}

/// The start of some text, cut at a word if it is over `limit` characters, with single spaces.
fn shortened(text: &str, limit: usize) -> String {
    let words = text.split_whitespace().take(limit).collect::<Vec<_>>().join(" ");
    let Some((end, _)) = words.char_indices().nth(limit) else { return words };
    let kept = words[..end].rsplit_once(' ').map_or(&words[..end], |(kept, _)| kept);
    format!("{kept}…")
}
