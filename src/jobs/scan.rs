//! The one-page scan: how a page looks in search results and link previews, and what is wrong with that.

use serde::{Deserialize, Serialize};
use url::Url;

use super::preview::Preview;
use super::{Finding, Rule, shortened};
use crate::time::Timestamp;

/// About what a search result has room for, in characters.
const TITLE_ROOM: usize = 60;
const DESCRIPTION_ROOM: usize = 160;
/// Link previews show a smaller image as a thumbnail, if at all, and may refuse a heavier one.
const SMALLEST_IMAGE: (usize, usize) = (600, 315);
const HEAVIEST_IMAGE: u64 = 5_000_000;

/// What the requests of a scan brought. `None` is something that was not asked, or not answered.
#[derive(Default)]
pub struct Observed {
    pub preview: Preview,
    /// One a line.
    pub robots_tags: String,
    pub is_cut_short: bool,
    /// The line of robots.txt that shuts a search engine out, if one does.
    pub robots_refusal: Option<Option<String>>,
    /// Or what came instead.
    pub image: Option<Result<Image, String>>,
    pub has_favicon: Option<bool>,
    pub http_redirects: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub width: Option<usize>,
    pub height: Option<usize>,
    pub bytes: Option<u64>,
}

impl Image {
    /// Reads an image's beginning. A JPEG may not give its size that early.
    pub fn measure(beginning: &[u8], bytes: Option<u64>) -> Result<Self, String> {
        imagesize::image_type(beginning).map_err(|_| "it is not an image that link previews can show")?;
        let size = imagesize::blob_size(beginning).ok();
        Ok(Self { width: size.map(|size| size.width), height: size.map(|size| size.height), bytes })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scan {
    /// The address that answered, after any redirects.
    pub url: Url,
    pub scanned_at: Timestamp,
    /// Answered from our copy of an earlier scan.
    pub cached: bool,
    pub status: Option<u16>,
    /// These two are missing when the page could not be read. The one finding says why.
    pub search: Option<SearchResult>,
    pub share: Option<LinkPreview>,
    pub findings: Vec<Finding>,
    /// What there was no request left for, or no answer to.
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchResult {
    pub title: Option<String>,
    pub description: Option<String>,
    pub canonical: Option<Url>,
    pub indexable: bool,
    pub robots_allowed: Option<bool>,
}

impl SearchResult {
    pub fn shown_title(&self) -> String {
        shortened(self.title.as_deref().unwrap_or("(no title)"), TITLE_ROOM)
    }

    pub fn shown_description(&self) -> String {
        shortened(self.description.as_deref().unwrap_or("(no description)"), DESCRIPTION_ROOM)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkPreview {
    pub site_name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub image: Option<Url>,
    pub image_size: Option<Image>,
}

impl LinkPreview {
    pub fn shown_image(&self) -> String {
        match (&self.image, &self.image_size) {
            (Some(url), Some(Image { width: Some(width), height: Some(height), .. })) => {
                format!("{url} ({width} × {height})")
            }
            (Some(url), _) => url.to_string(),
            (None, _) => "(no image)".to_owned(),
        }
    }
}

impl Scan {
    /// A scan that got no page to judge.
    pub fn failed(url: Url, scanned_at: Timestamp, status: Option<u16>, why: Finding) -> Self {
        Self {
            url,
            scanned_at,
            cached: false,
            status,
            search: None,
            share: None,
            findings: vec![why],
            unchecked: Vec::new(),
        }
    }

    pub fn of(url: Url, scanned_at: Timestamp, status: u16, observed: Observed) -> Self {
        let indexable = observed.preview.is_indexable(&observed.robots_tags);
        let findings = [
            search_faults(&url, &observed, indexable),
            share_faults(&observed),
            site_faults(&url, &observed),
        ]
        .concat();
        let Observed { preview, robots_refusal, image, has_favicon, http_redirects, .. } = observed;
        let unchecked = [
            (robots_refusal.is_none(), "robots.txt"),
            (preview.share_image.is_some() && image.is_none(), "the share image"),
            (!preview.has_icon && has_favicon.is_none(), "/favicon.ico"),
            (url.scheme() == "https" && http_redirects.is_none(), "the http:// address"),
        ];
        let share = LinkPreview {
            site_name: preview.site_name.unwrap_or_else(|| url.host_str().unwrap_or_default().to_owned()),
            title: preview.share_title.or(preview.title.clone()),
            description: preview.share_description.or(preview.description.clone()),
            image: preview.share_image,
            image_size: image.and_then(Result::ok),
        };
        let Preview { title, description, canonical, .. } = preview;
        let robots_allowed = robots_refusal.map(|line| line.is_none());
        let search = SearchResult { title, description, canonical, indexable, robots_allowed };
        let unchecked =
            unchecked.iter().filter(|(is_so, _)| *is_so).map(|(_, what)| (*what).to_owned()).collect();
        Self {
            url,
            scanned_at,
            cached: false,
            status: Some(status),
            search: Some(search),
            share: Some(share),
            findings,
            unchecked,
        }
    }
}

fn those_that_hold<const N: usize>(checks: [(bool, Rule, &str); N]) -> Vec<Finding> {
    checks
        .into_iter()
        .filter(|(holds, ..)| *holds)
        .map(|(_, rule, detail)| Finding::new(rule, detail))
        .collect()
}

fn search_faults(url: &Url, observed: &Observed, indexable: bool) -> Vec<Finding> {
    let page = &observed.preview;
    let length = |text: &Option<String>| text.as_ref().map_or(0, |text| text.chars().count());
    let (title, description) = (length(&page.title), length(&page.description));
    let canonical = page.canonical.as_ref().unwrap_or(url);
    let plain = |url: &Url| crate::canonical::canonical(url.clone());
    let refusal = observed.robots_refusal.clone().flatten();
    those_that_hold([
        (!indexable, Rule::Noindex, "The page tells search engines not to list it."),
        (
            refusal.is_some(),
            Rule::RobotsDisallowed,
            &format!("Search engines may not read the page: {}.", refusal.unwrap_or_default()),
        ),
        (title == 0, Rule::TitleMissing, "The page has no title."),
        (
            title > TITLE_ROOM,
            Rule::TitleTooLong,
            &format!("The title has {title} characters, and will be cut short."),
        ),
        (description == 0, Rule::DescriptionMissing, "The page has no description."),
        (
            description > DESCRIPTION_ROOM,
            Rule::DescriptionTooLong,
            &format!("The description has {description} characters, and will be cut short."),
        ),
        (
            plain(canonical) != plain(url),
            Rule::CanonicalElsewhere,
            &format!("Search engines are told to list {canonical} instead."),
        ),
        (
            !page.has_heading && !observed.is_cut_short,
            Rule::HeadingMissing,
            "The page has no top-level heading.",
        ),
        (!page.has_language, Rule::LanguageMissing, "The page does not say what language it is in."),
        (!page.has_viewport, Rule::ViewportMissing, "The page does not say how to fit a phone's screen."),
    ])
}

fn share_faults(observed: &Observed) -> Vec<Finding> {
    let page = &observed.preview;
    let image = observed.image.as_ref().and_then(|image| image.as_ref().ok());
    let fault = observed.image.clone().and_then(Result::err);
    let (width, height) = image.and_then(|image| image.width.zip(image.height)).unwrap_or(SMALLEST_IMAGE);
    let bytes = image.and_then(|image| image.bytes).unwrap_or_default();
    those_that_hold([
        (page.share_title.is_none(), Rule::ShareTitleMissing, "The page has no title for link previews."),
        (page.share_image.is_none(), Rule::ShareImageMissing, "Link previews will have no image."),
        (page.is_share_image_relative, Rule::ShareImageRelative, "The share image's address is relative."),
        (
            fault.is_some(),
            Rule::ShareImageBroken,
            &format!("The share image cannot be used: {}.", fault.unwrap_or_default()),
        ),
        (
            width < SMALLEST_IMAGE.0 || height < SMALLEST_IMAGE.1,
            Rule::ShareImageSmall,
            &format!("The share image is only {width} by {height} pixels."),
        ),
        (
            bytes > HEAVIEST_IMAGE,
            Rule::ShareImageHeavy,
            &format!("The share image is {:.1} MB.", bytes as f64 / 1e6),
        ),
    ])
}

fn site_faults(url: &Url, observed: &Observed) -> Vec<Finding> {
    those_that_hold([
        (
            observed.has_favicon == Some(false),
            Rule::IconMissing,
            "No icon is linked, and there is no /favicon.ico.",
        ),
        (url.scheme() == "http", Rule::NotHttps, "The page is served without encryption."),
        (
            observed.http_redirects == Some(false),
            Rule::HttpNotRedirected,
            "The http:// address does not redirect to https.",
        ),
        (
            observed.is_cut_short,
            Rule::PageCutShort,
            "The page passed the scan's limit of size or time, so only its beginning was read.",
        ),
    ])
}
