//! The parts from which both forms of a digest are made, and their form as text.

use std::collections::HashMap;

use crate::safe_text::one_line;

/// A list of counts is wrapped to this many columns. Other lines stay whole, to keep addresses and commands whole.
const WIDTH: usize = 110;
/// Browsers take no longer address.
const LONGEST_URL: usize = 2000;

pub(super) struct Section {
    pub title: &'static str,
    pub summary: String,
    pub groups: Vec<Group>,
}

#[derive(Default)]
pub(super) struct Group {
    pub heading: String,
    pub advice: &'static str,
    /// Short items that follow the heading, such as "kent 12".
    pub counts: Vec<String>,
    pub lines: Vec<Line>,
    /// How many counts or lines there was no room for.
    pub more: usize,
}

#[derive(Default)]
pub(super) struct Line {
    /// A word or two that stand out, such as "New".
    pub tag: Option<String>,
    pub site: String,
    pub title: Option<String>,
    pub url: Option<String>,
    pub remark: String,
    /// These two each take a line of their own.
    pub quote: Option<String>,
    pub command: Option<String>,
}

/// Outside text on one line, of at most so many characters.
pub(super) fn clipped(text: &str, most: usize) -> String {
    let line = one_line(text);
    line.char_indices().nth(most).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

impl Line {
    pub fn new(site: &str, url: Option<&str>, remark: &str) -> Self {
        let url = url.map(|url| clipped(url, LONGEST_URL));
        Self { site: clipped(site, 120), url, remark: clipped(remark, 400), ..Self::default() }
    }

    fn text(&self) -> String {
        let tag = self.tag.as_ref().map(|tag| format!("[{tag}]"));
        let site = (!self.site.is_empty()).then(|| format!("{}:", self.site));
        let remark = match (self.remark.as_str(), &self.url) {
            ("", _) => None,
            (remark, Some(_)) => Some(format!("({remark})")),
            (remark, None) => Some(remark.to_owned()),
        };
        let parts: Vec<String> =
            [tag, site, self.title.clone(), self.url.clone(), remark].into_iter().flatten().collect();
        let below: String =
            self.quote.iter().chain(&self.command).map(|line| format!("      {line}\n")).collect();
        format!("  {}\n{below}", parts.join(" "))
    }
}

impl Group {
    pub fn of_lines(
        heading: impl Into<String>,
        lines: impl ExactSizeIterator<Item = Line>,
        most: usize,
    ) -> Self {
        let more = lines.len().saturating_sub(most);
        Self { heading: heading.into(), lines: lines.take(most).collect(), more, ..Self::default() }
    }

    /// How often each site is named, the most first. None if there are none.
    pub fn of_counts<'a>(heading: &str, sites: impl Iterator<Item = &'a str>, most: usize) -> Option<Self> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        sites.for_each(|site| *counts.entry(site).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by_key(|&(site, count)| (std::cmp::Reverse(count), site));
        let all: usize = counts.iter().map(|(_, count)| count).sum();
        (all > 0).then(|| Self {
            heading: format!("{heading} ({all})"),
            counts: counts
                .iter()
                .take(most)
                .map(|(site, count)| format!("{} {count}", clipped(site, 60)))
                .collect(),
            more: counts.len().saturating_sub(most),
            ..Self::default()
        })
    }

    /// The counts, with a last one for those left out.
    pub fn all_counts(&self) -> Vec<String> {
        let more =
            (self.more > 0 && !self.counts.is_empty()).then(|| format!("and {} more sites", self.more));
        self.counts.iter().cloned().chain(more).collect()
    }

    fn text(&self) -> String {
        let mut text = match (self.heading.as_str(), self.advice) {
            (heading, "") => heading.to_owned(),
            (heading, advice) => format!("{heading}. {advice}"),
        };
        let mut column = text.chars().count();
        for (place, count) in self.all_counts().iter().enumerate() {
            let is_full = column + count.len() + 2 > WIDTH;
            text += if place == 0 { ":" } else { "," };
            text += if is_full { "\n  " } else { " " };
            text += count;
            column = count.len() + 2 + if is_full { 0 } else { column };
        }
        if !text.is_empty() {
            text.push('\n');
        }
        text.extend(self.lines.iter().map(Line::text));
        if self.more > 0 && self.counts.is_empty() {
            text += &format!("  and {} more\n", self.more);
        }
        text
    }
}

impl Section {
    pub fn text(&self) -> String {
        format!("{}: {}\n", self.title.to_uppercase(), self.summary)
            + &self.groups.iter().map(Group::text).collect::<String>()
    }
}
