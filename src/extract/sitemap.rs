//! Sitemaps: XML lists and indexes, RSS and Atom feeds, and plain lists of addresses, any of them gzipped.

use std::io::Read;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use super::MediaType;
use super::xml::{Node, Nodes, Tag};
use crate::charset;
use crate::time::Timestamp;

/// The protocol allows 50 MB and 50,000 entries. Real files overshoot the count, so twice that is read.
const MAX_BYTES: usize = 50 * 1024 * 1024;
const MAX_ENTRIES: usize = 100_000;
const MAX_URL_BYTES: usize = 2048;

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sitemap {
    pub pages: Vec<Entry>,
    /// The further sitemaps that an index lists.
    pub sitemaps: Vec<Entry>,
    /// A feed lists only what is recent, so it says nothing of what it leaves out.
    pub is_feed: bool,
    /// The file breaks off, and these are the entries before the break.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub url: String,
    pub lastmod: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    #[error("the sitemap is over the limit of 50 MB")]
    TooLarge,
    #[error("the sitemap has over {MAX_ENTRIES} entries")]
    TooManyEntries,
    #[error("the sitemap's gzip is damaged: {0}")]
    Gzip(String),
    #[error("the sitemap's XML is damaged: {0}")]
    Xml(String),
    #[error("this is a web page, not a sitemap")]
    WebPage,
    #[error("this is not a sitemap, a feed or a list of addresses")]
    NotASitemap,
    /// It crashed or stalled its reader.
    #[error("{0}")]
    Unreadable(String),
}

/// Reads a sitemap or a feed.
pub fn read(bytes: &[u8]) -> Result<Sitemap, Error> {
    let (mut inflated, mut is_damaged) = (Vec::new(), false);
    let bytes = if bytes.starts_with(&[0x1f, 0x8b]) {
        match MultiGzDecoder::new(bytes).take(MAX_BYTES as u64 + 1).read_to_end(&mut inflated) {
            Err(cause) if inflated.is_empty() => return Err(Error::Gzip(cause.to_string())),
            result => is_damaged = result.is_err(),
        }
        &inflated
    } else {
        bytes
    };
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    // The protocol demands UTF-8.
    let text = charset::decode(bytes, Some("charset=utf-8"));
    let text = text.trim_start();
    match if text.starts_with('<') { read_xml(text) } else { read_list(text, is_damaged) } {
        Err(_) if MediaType::sniff(bytes, None) == MediaType::Html => Err(Error::WebPage),
        result => result,
    }
}

impl Sitemap {
    fn add(&mut self, is_index: bool, url: &str, lastmod: Option<Timestamp>) -> Result<(), Error> {
        let url = url.trim();
        if self.pages.len() + self.sitemaps.len() == MAX_ENTRIES {
            return Err(Error::TooManyEntries);
        }
        if !url.is_empty() && url.len() <= MAX_URL_BYTES {
            let list = if is_index { &mut self.sitemaps } else { &mut self.pages };
            list.push(Entry { url: url.to_owned(), lastmod });
        }
        Ok(())
    }
}

fn is_address(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

fn read_list(text: &str, is_cut_short: bool) -> Result<Sitemap, Error> {
    let mut sitemap = Sitemap { is_cut_short, ..Sitemap::default() };
    let whole_lines = if is_cut_short { text.rsplit_once('\n').unwrap_or_default().0 } else { text };
    for line in whole_lines.split(['\n', '\r']).map(str::trim).filter(|line| is_address(line)) {
        sitemap.add(false, line, None)?;
    }
    if sitemap.pages.is_empty() { Err(Error::NotASitemap) } else { Ok(sitemap) }
}

/// The children of one entry that we read.
#[derive(Default)]
struct Fields {
    link: String,
    /// RSS's `guid`, which is the address of an item that has no `link`.
    permalink: String,
    updated: String,
    published: String,
}

impl Fields {
    /// Where the text of the child `tag` belongs. Of two alike, the first counts.
    fn place_for(&mut self, tag: &Tag, is_feed: bool) -> Option<&mut String> {
        let place = match (local_name(tag), is_feed) {
            ("loc", false) => &mut self.link,
            ("link", true) if tag.attribute("rel").is_none_or(|rel| rel == "alternate") => &mut self.link,
            ("guid", true) if tag.attribute("isPermaLink").is_none_or(|is| is == "true") => {
                &mut self.permalink
            }
            ("lastmod" | "updated" | "modified", _) => &mut self.updated,
            ("pubDate" | "published" | "date", true) => &mut self.published,
            _ => return None,
        };
        let place = Some(place).filter(|place| place.is_empty())?;
        // Atom's links are attributes.
        place.push_str(&tag.attribute("href").unwrap_or_default());
        Some(place)
    }

    fn url(&self) -> &str {
        if self.link.trim().is_empty() && is_address(self.permalink.trim()) {
            &self.permalink
        } else {
            &self.link
        }
    }

    fn lastmod(&self) -> Option<Timestamp> {
        [self.updated.trim(), self.published.trim()]
            .into_iter()
            .find_map(|date| w3c_date(date).or_else(|| mail_date(date)))
    }
}

fn read_xml(text: &str) -> Result<Sitemap, Error> {
    let mut nodes = Nodes::of(text);
    let first = nodes.find(|node| !matches!(node, Ok(Node::Text(_))));
    let Some(Node::Open(root)) = first.transpose().map_err(|error| Error::Xml(error.to_string()))? else {
        return Err(Error::NotASitemap);
    };
    let (is_index, is_feed) = match local_name(&root) {
        "urlset" => (false, false),
        "sitemapindex" => (true, false),
        "rss" | "RDF" | "feed" => (false, true),
        _ => return Err(Error::NotASitemap),
    };
    let mut sitemap = Sitemap { is_feed, is_cut_short: true, ..Sitemap::default() };
    let mut fields = Fields::default();
    // Only an entry's own children count: `image:loc` lies deeper, and a channel's `link` outside.
    let (mut depth, mut entry_depth, mut field) = (0_usize, None, None);
    for node in nodes {
        match node {
            Ok(Node::Open(tag)) => {
                field = if entry_depth == Some(depth) { fields.place_for(&tag, is_feed) } else { None };
                depth += 1;
                if !is_feed || matches!(local_name(&tag), "item" | "entry") {
                    entry_depth.get_or_insert(depth);
                }
            }
            Ok(Node::Text(part)) => field.iter_mut().for_each(|field| field.push_str(&part)),
            Ok(Node::Close) if depth == 0 => return Ok(Sitemap { is_cut_short: false, ..sitemap }),
            Ok(Node::Close) => {
                field = None;
                if entry_depth.take_if(|entry| *entry == depth).is_some() {
                    let entry = std::mem::take(&mut fields);
                    sitemap.add(is_index, entry.url(), entry.lastmod())?;
                }
                depth -= 1;
            }
            Err(error) if sitemap.pages.is_empty() && sitemap.sitemaps.is_empty() => {
                return Err(Error::Xml(error.to_string()));
            }
            Err(_) => break,
        }
    }
    Ok(sitemap)
}

fn local_name<'a>(tag: &'a Tag) -> &'a str {
    tag.name().rsplit(':').next().unwrap_or_default()
}

/// RSS's dates. Feeds often give the wrong weekday, or a zone that RFC 2822 does not have.
fn mail_date(text: &str) -> Option<Timestamp> {
    let text = text.split_once(',').map_or(text, |(_, rest)| rest);
    let with_zones = [("UTC", "+0000"), ("BST", "+0100")]
        .into_iter()
        .fold(text.trim().to_owned(), |text, (name, offset)| text.replace(name, offset));
    DateTime::parse_from_rfc2822(&with_zones).ok().map(Timestamp::from)
}

/// A W3C date and time, with or without seconds and zone, or a day alone. No zone means UTC.
fn w3c_date(text: &str) -> Option<Timestamp> {
    let (day, time) = NaiveDate::parse_and_remainder(text, "%Y-%m-%d").ok()?;
    if time.is_empty() {
        return Some(day.and_time(NaiveTime::MIN).and_utc().into());
    }
    let text = text.replacen(' ', "T", 1);
    let zoned =
        ["%FT%T%.f%#z", "%FT%R%#z"].iter().find_map(|format| DateTime::parse_from_str(&text, format).ok());
    let plain =
        || ["%FT%T%.f", "%FT%R"].iter().find_map(|format| NaiveDateTime::parse_from_str(&text, format).ok());
    zoned.map(Timestamp::from).or_else(|| plain().map(|moment| moment.and_utc().into()))
}
