//! Which addresses to leave alone after a challenge, so that we never probe a site for what its wall lets through.

use url::Url;

use crate::config::Conduct;
use crate::scope::link_kind;
use crate::time::Timestamp;

/// One host's challenges of the last thirty days.
pub struct Walls(Vec<(Url, Timestamp)>);

impl Walls {
    pub fn new(mut challenges: Vec<(Url, Timestamp)>, now: Timestamp) -> Self {
        challenges.retain(|(_, at)| now.since(*at) < Conduct::CHALLENGE_REST);
        Self(challenges)
    }

    /// Whether the host has challenged us lately.
    pub fn stand(&self) -> bool {
        !self.0.is_empty()
    }

    /// Why `url` is being left alone, if it is. One that has been read since the first challenge is not.
    pub fn reason_to_rest(&self, url: &Url, last_read: Option<Timestamp>) -> Option<String> {
        let until = |at: Timestamp| (at + Conduct::CHALLENGE_REST).day();
        if let Some((_, at)) = self.0.iter().find(|(challenged, _)| challenged == url) {
            return Some(format!("challenged on {}; left alone until {}", at.day(), until(*at)));
        }
        let first = self.0.iter().map(|(_, at)| *at).min()?;
        if self.0.len() < 2 || last_read.is_some_and(|read| read > first) {
            return None;
        }
        let (like, at) = self.0.iter().find(|(challenged, _)| is_like(challenged, url))?;
        Some(format!("like {like}, which was challenged; left alone until {}", until(*at)))
    }
}

/// In the same folder, or of the same type of file.
fn is_like(challenged: &Url, url: &Url) -> bool {
    let file_type = |url| link_kind::extension(url).filter(|_| !link_kind::has_page_extension(url));
    link_kind::folder(challenged) == link_kind::folder(url)
        || file_type(url).is_some_and(|own| file_type(challenged) == Some(own))
}
