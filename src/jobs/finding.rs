//! One thing that a job has to say about a page.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    pub detail: String,
    /// A CSS selector.
    pub element: Option<String>,
    pub fix: Option<String>,
}

impl Finding {
    /// A finding with its rule's usual fix.
    pub fn new(rule: Rule, detail: impl Into<String>) -> Self {
        Self { rule, detail: detail.into(), element: None, fix: rule.fix().map(str::to_owned) }
    }

    pub fn fixed_by(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn dated(self, found_at: Timestamp) -> DatedFinding {
        DatedFinding { finding: self, found_at, repeats: Vec::new(), versions: None, open_until: None }
    }
}

/// A finding as a visit records it.
#[derive(Clone, Debug)]
pub struct DatedFinding {
    pub finding: Finding,
    /// When its page was last seen to be so. That is before this visit, if the page did not answer.
    pub found_at: Timestamp,
    /// The further elements of the page that have the very same fault.
    pub repeats: Vec<String>,
    /// The two versions that a change of text lies between.
    pub versions: Option<(u32, u32)>,
    /// When a vacancy closes.
    pub open_until: Option<Timestamp>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    // Any job.
    Blocked,
    NoAnswer,
    Unreadable,

    // Audit.
    AltMissing,
    AltFileName,
    AltPlaceholder,
    AltTooLong,
    AltSameAsCaption,
    AltEmptyInLink,
    FootnoteNotLink,
    FootnoteDeadTarget,
    FootnoteNoWayBack,
    FootnoteUnnamed,
    InclusiveLanguage,
    ReadingAge,
    AcronymUnexplained,

    // Monitor.
    TextChanged,
    TitleChanged,
    DescriptionChanged,
    CanonicalChanged,
    IndexabilityChanged,
    StatusChanged,
    PageAdded,
    PageLost,
    OwnershipUnproved,

    // Profile.
    Name,
    Description,
    Service,
    Area,
    Address,
    Telephone,
    Email,
    CharityNumber,
    CompanyNumber,
    Hiring,
    OpenRole,

    // Scan.
    TitleMissing,
    TitleTooLong,
    DescriptionMissing,
    DescriptionTooLong,
    HeadingMissing,
    CanonicalElsewhere,
    Noindex,
    RobotsDisallowed,
    LanguageMissing,
    ViewportMissing,
    ShareTitleMissing,
    ShareImageMissing,
    ShareImageRelative,
    ShareImageBroken,
    ShareImageSmall,
    ShareImageHeavy,
    IconMissing,
    NotHttps,
    HttpNotRedirected,
    PageCutShort,
}

impl Rule {
    /// "alt missing".
    pub fn in_words(self) -> String {
        self.to_string().replace('_', " ")
    }

    /// Whether it tells of something that happened between two visits, rather than of how things stand.
    pub fn is_change(self) -> bool {
        (Self::TextChanged..=Self::PageLost).contains(&self)
    }

    /// Whether it tells of our access to a page, and nothing of the page.
    pub fn is_hindrance(self) -> bool {
        matches!(self, Self::Blocked | Self::NoAnswer)
    }

    /// The WCAG 2.2 success criterion that the rule bears on.
    pub fn wcag(self) -> Option<&'static str> {
        Some(match self {
            Self::AltMissing
            | Self::AltFileName
            | Self::AltPlaceholder
            | Self::AltTooLong
            | Self::AltSameAsCaption => "1.1.1",
            Self::FootnoteNotLink => "1.3.1",
            Self::AltEmptyInLink | Self::FootnoteUnnamed => "2.4.4",
            Self::AcronymUnexplained => "3.1.4",
            Self::ReadingAge => "3.1.5",
            Self::TitleMissing => "2.4.2",
            Self::LanguageMissing => "3.1.1",
            _ => return None,
        })
    }

    fn fix(self) -> Option<&'static str> {
        Some(match self {
            Self::AltMissing => {
                "Add alt text that says what the image shows, or alt=\"\" if it is decoration."
            }
            Self::AltFileName | Self::AltPlaceholder => {
                "Say what the image shows, or use alt=\"\" if it is decoration."
            }
            Self::AltTooLong => "Keep the alt text to a sentence or two, and put the rest in the page.",
            Self::AltSameAsCaption => "Describe what the caption does not, or use alt=\"\".",
            Self::AltEmptyInLink => "Give the image alt text that says where the link leads.",
            Self::FootnoteNotLink => "Make the marker a link to its note.",
            Self::FootnoteDeadTarget => "Give the note the id that the link points to.",
            Self::FootnoteNoWayBack => "End the note with a link back to its marker.",
            Self::FootnoteUnnamed => {
                "Name the link, as in aria-label=\"Footnote 1\" or \"Back to the text\"."
            }
            Self::ReadingAge => "Use shorter sentences and commoner words, or add a plain summary.",
            Self::AcronymUnexplained => {
                "Write it in full where it first appears, with the letters in brackets."
            }
            Self::TitleMissing => "Add a <title> that says what the page is about.",
            Self::TitleTooLong => "Put what matters in the first 60 characters.",
            Self::DescriptionMissing => {
                "Add <meta name=\"description\"> with a sentence or two about the page."
            }
            Self::DescriptionTooLong => "Put what matters in the first 160 characters.",
            Self::HeadingMissing => "Head the content with an <h1>.",
            Self::CanonicalElsewhere => "Point the canonical link at this page, unless it is a copy.",
            Self::Noindex => "Remove noindex, if the page should be found.",
            Self::RobotsDisallowed => "Change robots.txt, if the page should be found.",
            Self::LanguageMissing => "Add the language, as in <html lang=\"en\">.",
            Self::ViewportMissing => {
                "Add <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">."
            }
            Self::ShareTitleMissing => "Add <meta property=\"og:title\">.",
            Self::ShareImageMissing => {
                "Add <meta property=\"og:image\"> with an image of 1200 by 630 pixels."
            }
            Self::ShareImageRelative => "Give og:image the whole address, starting with https://.",
            Self::ShareImageBroken => "Point og:image at a JPEG, PNG, GIF or WebP that anyone can fetch.",
            Self::ShareImageSmall => "Use an image of 1200 by 630 pixels.",
            Self::ShareImageHeavy => "Compress the image to under 5 MB.",
            Self::IconMissing => "Add <link rel=\"icon\">, or put an icon at /favicon.ico.",
            Self::NotHttps => "Serve the page over https.",
            Self::HttpNotRedirected => "Redirect the http:// address to the https:// one.",
            Self::PageCutShort => "Make the page smaller or quicker, and keep its <head> first.",
            _ => return None,
        })
    }
}
