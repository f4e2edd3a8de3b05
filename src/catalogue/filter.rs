//! A part of the harvest, as export and search both ask for it.

use super::document_type::DocumentType;
use super::topic::Topic;
use crate::config::SiteKind;

/// A row must meet every condition that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// A site's id.
    pub site: Option<String>,
    /// A DfE code. It takes in every site with that code, and the Ombudsman's decisions about that council.
    pub authority: Option<String>,
    pub kind: Option<SiteKind>,
    pub topic: Option<Topic>,
    pub document_type: Option<DocumentType>,
}
