//! What a name says once its dates, its version and its small words are taken away.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::catalogue::naming::{has_any, is_word, words};
use crate::catalogue::period::dates;

/// Words that one edition's name has and the next one's lacks, with no change of meaning.
const FILLER: &str = "a, an, the, our, of, for, and, to, in, on, at, with, from, by, s, this, last, year, academic, \
    download, view, read, open, click, here, see, link, file, document, doc, docx, pdf, odt, rtf, word, microsoft, html, \
    aspx, php, version, edition, final, draft, approved, ratified, revised, reviewed, updated, amended, copy, web, website, \
    online, new, latest, current, previous, old, older, earlier, past, former, archive, archived, superseded, historic, \
    expired, annual, full, next, second, third, fourth, autumn, spring, summer, winter, term, d, v";
/// Words that say what sort of text it is. One name may have one where the other has none.
const FORMS: &str = "policy, statement, strategy, plan, guidance, guide, procedure, protocol, form, criteria, charge, \
    arrangement, handbook, framework, charter, factsheet, leaflet, note, descriptor, rate, objective, code, toolkit, template, \
    application, service, assistance, inclusion";
/// Words that set two texts apart, if only one has them.
const QUALIFIERS: &str = "easy, easyread, large, braille, audio, bsl, summary, faq, question, appendix, annex, \
    addendum, assessment, change, poster, checklist, flowchart, template, example, form, pupil, child, parent, professional, \
    staff, primary, secondary, infant, junior, nursery, early, sixth, college, mainstream, special, adult, post, before, \
    north, south, east, west, arabic, bengali, chinese, farsi, french, gujarati, kurdish, lithuanian, polish, portuguese, \
    punjabi, romanian, russian, slovak, somali, spanish, tamil, turkish, ukrainian, urdu, welsh, cymraeg, translated";
/// Each of these comes out in turn, and none replaces the one before.
const SERIES: &str = "newsletter, newsletters, bulletin, magazine, minutes, agenda, annual report, accounts, inspection, \
    results, statistics, you said, of the year, impact, decision, decisions, issue, ofsted, judgment, judgement, notes of, \
    notes from, report to";
/// These make a series too, unless they only describe a policy or the like: "Review meeting guidance".
const ISSUES: &str = "news, update, letter, report, meeting, event, events, conference, survey";
/// These make a series only in a name that is not that of a policy or the like.
const LIKELY_SERIES: &str = "review, data, autumn, spring, summer, winter, easter, christmas";
/// A "SEND report" is a school's information report, unless one of these makes it an account of a year.
const ACCOUNTING: &str = "annual, termly, yearly, quarterly, governor, governors, governing, trustees, board, committee, cabinet, area";
/// Parts of an address that say nothing of what lies there.
const PLUMBING: &str = "www, upload, wp, content, media, asset, site, default, public, static, attachment, image, cdn, \
    resource, library, index, home, page, key, information, about, us, statutory";

/// Sizes, page counts, versions and numeric dates.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r"[0-9][0-9.,]* ?([kmg]i?b|bytes|pages?)\b",
        r"(\b|_)(v|ver|version|rev|revision|edition)[ ._]?[0-9]+(\.[0-9]+)*",
        r"\b[0-9]+(st|nd|rd|th) edition",
        r"\b[0-9]{1,2}[./][0-9]{1,2}[./]([0-9]{2}\b)?",
        r"opens in (a )?new (tab|window)|\([0-9]\)",
    ];
    Regex::new(&format!("(?i-u){}", parts.join("|"))).expect("a valid pattern")
});
/// Two spellings of one thing. The longer phrases come first.
const SPELLINGS: [(&str, &str); 12] = [
    (" special educational needs ", " send "),
    (" special education needs ", " send "),
    (" sen ", " send "),
    (" send and disabilities ", " send "),
    (" send and disability ", " send "),
    (" send or disabilities ", " send "),
    (" education health and care ", " ehc "),
    (" ehcp ", " ehc plan "),
    (" travel ", " transport "),
    (" fact sheet ", " factsheet "),
    (" info ", " information "),
    (" children ", " child "),
];

fn is_among(word: &str, list: &str) -> bool {
    list.contains(word) && list.split(',').any(|listed| listed.trim_ascii() == word)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Subject(BTreeSet<String>);

impl Subject {
    pub fn of(name: &str) -> Self {
        let respell = |name: String, (other, usual)| {
            if name.contains(other) { name.replace(other, usual) } else { name }
        };
        let spelt = SPELLINGS.into_iter().fold(words(&NOISE.replace_all(name, " ")), respell);
        let words: Vec<&str> = spelt.split_whitespace().collect();
        let dates = dates(&words);
        let undated = (0..words.len()).filter(|place| !dates.iter().any(|(taken, _)| taken.contains(place)));
        let mut subject: BTreeSet<String> =
            undated.map(|place| singular(words[place])).filter(|word| !is_among(word, FILLER)).collect();
        // `words` drops the letters of other scripts.
        let is_foreign =
            name.chars().filter(|letter| letter.is_alphabetic() && !letter.is_ascii()).count() > 3;
        subject.extend(is_foreign.then(|| "translated".to_owned()));
        Self(subject)
    }

    /// The words in a part of an address. Its numbers and hashes are the server's, and say nothing.
    pub fn of_address(part: &str) -> Self {
        let mut subject = Self::of(part);
        subject.0.retain(|word| is_word(word) && !is_among(word, PLUMBING));
        subject
    }

    /// The host and the folders of an address.
    pub fn of_folders(url: &Url) -> Self {
        let folders = url.path().trim_end_matches('/').rsplit('/').skip(1).chain(url.domain());
        let is_hash =
            |folder: &&str| folder.len() > 7 && folder.contains(|letter: char| letter.is_ascii_digit());
        Self::of_address(&folders.filter(|folder| !is_hash(folder)).collect::<Vec<_>>().join(" "))
    }

    /// The words of a site's name that its titles may have or lack. A federation of an infant school and a junior
    /// school has texts for each.
    pub fn of_site(name: &str) -> Self {
        let mut subject = Self::of(name);
        let has_several = subject.qualifiers().0.len() > 1;
        subject.0.retain(|word| word != "send" && !(has_several && is_among(word, QUALIFIERS)));
        subject
    }

    pub fn union<'a>(subjects: impl IntoIterator<Item = &'a Self>) -> Self {
        Self(subjects.into_iter().flat_map(|subject| subject.0.iter().cloned()).collect())
    }

    pub fn less(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    fn with(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().filter(|word| is_wanted(word)).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What it is about, less the sort of text that it is.
    pub fn matter(&self) -> Self {
        self.with(|word| !is_among(word, FORMS))
    }

    pub fn form(&self) -> Self {
        self.with(is_a_form)
    }

    /// Whether it names a policy or the like about something, as "Application form" does not.
    pub fn is_specific(&self) -> bool {
        !self.form().is_empty() && !self.matter().is_empty()
    }

    /// A number that is left is an age, a part or an issue.
    pub fn qualifiers(&self) -> Self {
        self.with(|word| {
            is_among(word, QUALIFIERS) || word.starts_with(|letter: char| letter.is_ascii_digit())
        })
    }
}

/// Whether a name is that of a newsletter, minutes or the like, of which no issue replaces another.
pub(super) fn is_series(name: &str) -> bool {
    let words = words(name);
    let is_minutes = has_any(&words, "notes, papers") && has_any(&words, "board, committee, forum, group");
    if is_minutes || has_any(&words, SERIES) {
        return true;
    }
    if has_any(&words, "information report, info report")
        || (has_any(&words, "send report, sen report") && !has_any(&words, ACCOUNTING))
    {
        return false;
    }
    // The last such word says what the text is: a "strategy update" is an update. Notes may be a meeting's.
    let mut rest = words.split_whitespace().rev().take_while(|word| {
        let word = singular(word);
        word == "note" || !is_a_form(&word)
    });
    rest.any(|word| is_among(word, ISSUES))
        || (has_any(&words, LIKELY_SERIES) && Subject::of(name).form().is_empty())
}

fn is_a_form(word: &str) -> bool {
    is_among(word, FORMS) && !is_among(word, "service, assistance, inclusion")
}

fn singular(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) if stem.len() > 2 => format!("{stem}y"),
        (_, Some(stem)) if stem.len() > 2 && !stem.ends_with(['s', 'u', 'i']) => stem.to_owned(),
        _ => word.to_owned(),
    }
}
