//! What goes out to people and programs: each run's report, the outbox, the metrics and the bot page.

mod bot_page;
mod causes;
mod changes;
mod compile;
mod diff;
mod digest;
mod files;
mod mail;
mod metrics;
mod redact;
mod sentence;
mod sheet;
mod smtp;

use std::path::PathBuf;

pub use bot_page::BotPage;
pub use causes::Cause;
pub use changes::{Change, ChangeTag};
pub use compile::Report;
pub use diff::{Diff, Mark, NoDiff, Passage, Piece};
pub use digest::{Digest, todo_in_words};
pub use files::{folder, write_files};
pub use mail::{Mailing, deliver_outbox, send_test, send_unrecorded};
pub use metrics::write_metrics;
pub use redact::redact;
pub use sentence::Sentence;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}", .0.display())]
    File(PathBuf, #[source] std::io::Error),
    #[error("the report could not be laid out")]
    Layout(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("the email was not delivered through {server}: {cause}")]
    Undelivered { server: String, cause: String },
    #[error(transparent)]
    Store(#[from] crate::store::Error),
}

impl Error {
    fn layout(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Layout(cause.into())
    }
}

/// An error with all its causes, on one line.
pub fn in_full(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
