//! Finding the passages that answer a question. Nothing here touches a socket, SQL or the clock.
//!
//! A text is cut into `passages` of `words`. A `segment` indexes a batch of texts, with `postings` for each
//! stem. A `query` is a list of terms, each with its `spellings` and `synonyms`. `rank` scores every passage
//! that has any of them, and `snippet` quotes the best.
//!
//! The index is our own because FTS5 scores a match at a time through SQL, and a question of common words
//! matches most of the passages in the harvest.

pub mod facet;
mod passages;
mod postings;
pub mod query;
pub mod rank;
pub mod segment;
pub mod snippet;
mod spellings;
pub mod synonyms;
mod words;
