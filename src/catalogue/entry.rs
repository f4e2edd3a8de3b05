//! All that the catalogue says of one text.

use sha2::{Digest, Sha256};

use super::decision::Decision;
use super::document_type::{DocumentType, Evidence};
use super::marks;
use super::naming::sample;
use super::period::Period;
use super::topic::{self, TopicFinder, Topics};
use crate::extract::fingerprint;

/// Raise this when any rule behind an entry changes, so that stored texts are catalogued again.
const RULES_VERSION: u32 = 3;

pub struct Entry {
    pub document_type: DocumentType,
    pub topics: Topics,
    pub period: Option<String>,
    /// Its title or its opening says that it has been withdrawn.
    pub says_withdrawn: bool,
    /// None if it has no words.
    pub text_hash: Option<[u8; 32]>,
    /// The council that a decision is about, as the Ombudsman names it.
    pub council: Option<String>,
}

impl Entry {
    /// `wording` is the text's `fingerprint::wording`, if that is known already.
    pub fn of(evidence: &Evidence, wording: Option<[u8; 32]>, finder: &TopicFinder) -> Self {
        let whole = evidence.text;
        let evidence = &Evidence { text: sample(whole), ..*evidence };
        let Evidence { title, link_text, text, is_document, .. } = *evidence;
        let document_type = DocumentType::of(evidence);
        let decision =
            (document_type == DocumentType::OmbudsmanDecision).then(|| Decision::read(text)).flatten();
        // A file's own title is often only the name of its school.
        let name =
            if is_document || title.is_empty() { format!("{title} | {link_text}") } else { title.to_owned() };
        Self {
            document_type,
            topics: finder.topics(&name, text).iter().chain(document_type.topic()).collect(),
            period: Period::of(evidence).filter(|_| decision.is_none()).map(Period::label),
            says_withdrawn: decision.is_none() && marks::says_it_is_withdrawn(title, text),
            text_hash: (!text.trim().is_empty()).then(|| hash(whole, wording)),
            council: decision.map(|decision| decision.authority),
        }
    }

    /// Differs between any two releases that would give a text different entries.
    pub fn rules() -> String {
        format!("{RULES_VERSION} {}", topic::BUILT_IN)
    }
}

/// Noise and links' targets are left out, except from a text that is too long to go through line by line.
fn hash(text: &str, wording: Option<[u8; 32]>) -> [u8; 32] {
    if sample(text).len() == text.len() {
        wording.unwrap_or_else(|| fingerprint::wording(text))
    } else {
        Sha256::digest(text).into()
    }
}
