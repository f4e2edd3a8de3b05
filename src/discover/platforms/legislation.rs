//! legislation.gov.uk, whose addresses are `/{type}/{year}/{number}/section/N`.
//!
//! Each provision links to copies of itself: as enacted, as it stood on each day that it changed, in plain view and as
//! files. Only the bare address is the law in force. Every page has the Act's title.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Platform;
use crate::config::Site;
use crate::discover::{Judge, Source};
use crate::extract::{Link, Reading};
use crate::markdown;
use crate::scope::{Admission, Skip};

static INSTRUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:/id)?(/(?:ukpga|uksi|ukla|asp|ssi|anaw|asc|mwa|wsi|nia|nisr|nisi|eur)/[0-9]{4}/[0-9]+)(/.*)?$",
    )
    .expect("the pattern is fixed, and tested")
});
const PROVISIONS: [&str; 5] = ["section", "regulation", "article", "rule", "schedule"];
/// A heading ends with the parts of the UK that its provision extends to.
const EXTENTS: [&str; 3] = ["E+W+S", "E+W", "U.K."];

pub struct Legislation;

/// An address taken apart.
struct Address<'a> {
    instrument: &'a str,
    /// What follows the instrument, less any version or view.
    parts: Vec<&'a str>,
}

impl<'a> Address<'a> {
    fn of(url: &'a Url) -> Option<Self> {
        let found = INSTRUMENT.captures(url.path())?;
        let is_version = |part: &&str| {
            ["enacted", "made", "prospective", "data"].contains(&part.split('.').next().unwrap_or_default())
                || chrono::NaiveDate::parse_from_str(part, "%Y-%m-%d").is_ok()
        };
        let rest = found.get(2).map_or("", |rest| rest.as_str()).split('/').filter(|part| !part.is_empty());
        Some(Self {
            instrument: found.get(1)?.as_str(),
            parts: rest.take_while(|part| !is_version(part)).collect(),
        })
    }

    /// A section, regulation or schedule, with its number. A subsection or a paragraph is part of one.
    fn provision(&self) -> Option<&[&'a str]> {
        let is_numbered = self.parts.get(1).is_some_and(|number| {
            number.starts_with(|first: char| first.is_alphanumeric()) && number.len() < 7
        });
        PROVISIONS.contains(self.parts.first()?).then(|| &self.parts[..1 + usize::from(is_numbered)])
    }
}

impl Platform for Legislation {
    fn serves(&self, _: &Site, url: &Url) -> bool {
        INSTRUMENT.is_match(url.path())
    }

    fn respell(&self, url: &mut Url) {
        let Some(address) = Address::of(url) else { return };
        let path = [&[address.instrument], address.provision().unwrap_or(&address.parts)].concat().join("/");
        url.set_path(&path);
        url.set_query(None);
    }

    /// Parts, chapters and the whole Act repeat their provisions.
    fn is_a_copy(&self, url: &Url) -> bool {
        Address::of(url).is_some_and(|address| address.provision().is_none() && address.parts != ["contents"])
    }

    fn link(&self, judge: &Judge, url: &Url, _: &Link, _: &Source) -> Option<Result<Admission, Skip>> {
        let (site, address) = (judge.scope.site, Address::of(url)?);
        let is_started = site
            .start
            .iter()
            .any(|start| Address::of(start).is_some_and(|own| own.instrument == address.instrument));
        // The contents are wanted even where the start URL is another view of the Act.
        let is_filed = is_started && (site.include.is_empty() || address.provision().is_none());
        Some(judge.scope.by_place(url).or(is_filed.then_some(Admission::Filed)).ok_or(Skip::OutOfScope))
    }

    /// "Equality Act 2010, section 6: Disability".
    fn title(&self, url: &Url, reading: &Reading) -> Option<String> {
        let address = Address::of(url)?;
        let provision = address.provision()?;
        let number = provision.get(1).copied().unwrap_or_default();
        let is_marks = |letter: char| letter.is_whitespace() || ".:-–—[]".contains(letter);
        let own_heading = reading.text.lines().filter_map(markdown::heading).find_map(|(_, heading)| {
            let words = heading.trim_start_matches(is_marks);
            let words = words
                .get(..9)
                .filter(|word| word.eq_ignore_ascii_case("schedule "))
                .map_or(words, |_| &words[9..]);
            let name = words
                .strip_prefix(number)
                .filter(|name| !name.starts_with(|next: char| next.is_ascii_digit()))?;
            let name =
                EXTENTS.iter().fold(name.trim_matches(is_marks), |name, end| name.trim_end_matches(end));
            Some(name.trim().to_owned())
        });
        let name =
            own_heading.filter(|name| !name.is_empty() && !number.is_empty()).map(|name| format!(": {name}"));
        Some(format!("{}, {}{}", reading.title.as_deref()?, provision.join(" "), name.unwrap_or_default()))
    }

    fn is_bounded(&self, _: &Url) -> bool {
        true
    }
}
