//! robots.txt, by RFC 9309. Where a file is sloppy, it is read as its owner meant it.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use url::{Position, Url};

/// What one robots.txt asks of one crawler.
#[derive(Debug, Default)]
pub struct Robots {
    /// The one that wins comes first: the longest, and `Allow` in a tie.
    rules: Vec<Rule>,
    pub crawl_delay: Option<Duration>,
    pub sitemaps: Vec<String>,
}

/// An `Allow` or `Disallow` line.
#[derive(Clone, Debug)]
pub struct Rule {
    pub allows: bool,
    line: usize,
    text: String,
    /// The literal parts between its `*`s.
    parts: Vec<String>,
    anchored: bool,
    length: usize,
}

#[derive(Default)]
struct Group {
    is_present: bool,
    /// The lines being read belong to it.
    is_open: bool,
    rules: Vec<Rule>,
    crawl_delay: Option<Duration>,
}

impl Robots {
    pub fn parse(file: &[u8], token: &str) -> Self {
        let file = match encoding_rs::Encoding::for_bom(file) {
            Some((encoding, _)) => Cow::Owned(encoding.decode(file).0.into_owned().into_bytes()),
            None => Cow::Borrowed(file),
        };
        let (mut ours, mut anyones) = (Group::default(), Group::default());
        let mut sitemaps = Vec::new();
        let mut has_rules = false;
        for (index, line) in lines(&file).enumerate() {
            let Some((key, value)) = key_and_value(line) else { continue };
            let text = String::from_utf8_lossy(value);
            match key.as_str() {
                "useragent" => {
                    if std::mem::take(&mut has_rules) {
                        (ours.is_open, anyones.is_open) = (false, false);
                    }
                    let is_us = names(&text, token);
                    let is_anyone = text.split_whitespace().next() == Some("*");
                    for (group, is_named) in [(&mut ours, is_us), (&mut anyones, is_anyone)] {
                        group.is_open |= is_named;
                        group.is_present |= is_named;
                    }
                }
                "allow" | "disallow" | "dissallow" | "dissalow" | "disalow" | "diasllow" | "disallaw" => {
                    has_rules = true;
                    for group in [&mut ours, &mut anyones].into_iter().filter(|group| group.is_open) {
                        group.rules.extend(Rule::new(key == "allow", value, index + 1));
                    }
                }
                "crawldelay" => {
                    for group in [&mut ours, &mut anyones].into_iter().filter(|group| group.is_open) {
                        group.crawl_delay = group.crawl_delay.max(seconds(&text));
                    }
                }
                "sitemap" if !text.is_empty() => sitemaps.push(text.into_owned()),
                _ => {}
            }
        }
        let Group { mut rules, crawl_delay, .. } = if ours.is_present { ours } else { anyones };
        rules.sort_by_key(|rule| std::cmp::Reverse((rule.length, rule.allows)));
        Self { rules, crawl_delay, sitemaps }
    }

    /// The line that decides `url`. With none, it is allowed.
    pub fn deciding(&self, url: &Url) -> Option<&Rule> {
        if self.rules.is_empty() || url.path() == "/robots.txt" {
            return None;
        }
        let target = normalised(url[Position::BeforePath..Position::AfterQuery].as_bytes());
        self.rules.iter().find(|rule| rule.matches(&target))
    }

    pub fn forbidding(&self, url: &Url) -> Option<&Rule> {
        self.deciding(url).filter(|rule| !rule.allows)
    }
}

impl Rule {
    fn new(allows: bool, pattern: &[u8], line: usize) -> Option<Self> {
        let text = String::from_utf8_lossy(pattern).chars().take(200).collect();
        let (body, anchored) = pattern.strip_suffix(b"$").map_or((pattern, false), |body| (body, true));
        let parts: Vec<String> = body.split(|&byte| byte == b'*').map(normalised).collect();
        let length = parts.iter().map(|part| part.len() + 1).sum::<usize>() + usize::from(anchored);
        (!pattern.is_empty()).then_some(Self { allows, line, text, parts, anchored, length })
    }

    /// Each literal part is matched where it first occurs, so no pattern can make it backtrack.
    fn matches(&self, target: &str) -> bool {
        let Some((first, others)) = self.parts.split_first() else { return false };
        let Some(mut rest) = target.strip_prefix(first.as_str()) else { return false };
        let Some((last, middle)) = others.split_last() else { return !self.anchored || rest.is_empty() };
        for part in middle {
            let Some((_, after)) = rest.split_once(part.as_str()) else { return false };
            rest = after;
        }
        if self.anchored { rest.ends_with(last.as_str()) } else { rest.contains(last.as_str()) }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = if self.allows { "Allow" } else { "Disallow" };
        write!(f, "robots.txt line {}: {key}: {}", self.line, self.text)
    }
}

fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    // What is left of a byte-order mark that an editor cut short.
    let file = file.strip_prefix(b"\xEF\xBB").or_else(|| file.strip_prefix(b"\xEF")).unwrap_or(file);
    file.split(|&byte| byte == b'\n')
        .flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'))
}

/// The key comes in lower case, without spaces or hyphens. A forgotten colon is forgiven.
fn key_and_value(line: &[u8]) -> Option<(String, &[u8])> {
    let line = line.split(|&byte| byte == b'#').next()?.trim_ascii();
    let end = memchr::memchr(b':', line).or_else(|| memchr::memchr2(b' ', b'\t', line))?;
    let key = line[..end].iter().filter(|byte| !b" \t-".contains(byte));
    Some((key.map(|byte| char::from(byte.to_ascii_lowercase())).collect(), line[end + 1..].trim_ascii()))
}

/// Whether a `User-agent` value is `token`, alone or with a version: `Token/1.0` or `Token1.0`.
/// RFC 9309 has no digits in a name, but crawlers do, and `Send2Bot` is not `Send4You`.
fn names(value: &str, token: &str) -> bool {
    let Some((name, rest)) = value.split_at_checked(token.len()) else { return false };
    let is_digit = |next: char| next.is_ascii_digit();
    let is_version =
        rest.trim_start_matches(is_digit).strip_prefix('.').is_some_and(|minor| minor.starts_with(is_digit));
    let goes_on = rest.starts_with(|next: char| next.is_ascii_alphanumeric() || "-_".contains(next));
    name.eq_ignore_ascii_case(token) && (is_version || !goes_on)
}

fn seconds(value: &str) -> Option<Duration> {
    let number = value.split_whitespace().next()?.trim_end_matches('s').replace(',', ".");
    let count = number.parse::<f64>().ok().filter(|count| *count >= 0.0)?;
    Some(Duration::try_from_secs_f64(count).unwrap_or(Duration::MAX))
}

/// One spelling for rules and URLs alike. An encoded delimiter such as `%2F` stays distinct from `/`.
fn normalised(text: &[u8]) -> String {
    let mut spelling = String::with_capacity(text.len());
    let mut rest = text;
    while let [first, after @ ..] = rest {
        let escaped = match after {
            [high, low, ..] if *first == b'%' => {
                char::from(*high).to_digit(16).zip(char::from(*low).to_digit(16))
            }
            _ => None,
        };
        let byte = escaped.map_or(*first, |(high, low)| (high * 16 + low) as u8);
        rest = if escaped.is_some() { &after[2..] } else { after };
        let is_delimiter = b":/?#@&+,;=".contains(&byte);
        if byte.is_ascii_graphic() && byte != b'%' && !(is_delimiter && escaped.is_some()) {
            spelling.push(char::from(byte));
        } else {
            spelling.push_str(&format!("%{byte:02X}"));
        }
    }
    spelling
}
