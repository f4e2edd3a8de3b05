//! What a link is likely to lead to, from its shape alone. Only the bytes will say for sure.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexBuilder};
use strum::IntoEnumIterator;
use url::{Position, Url};

use crate::extract::MediaType;

/// Endings of the formats in `MediaType` that are not their usual ones.
const OTHER_ENDINGS: [&str; 8] = ["docm", "dot", "dotx", "xlsm", "pps", "ppsx", "pptm", "mht"];
const PAGES: [&str; 11] =
    ["html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cfm", "page", "cgi"];
const NOT_TEXT: &[&str] = &[
    "jpg", "jpeg", "png", "gif", "svg", "webp", "avif", "bmp", "tif", "tiff", "ico", "mp3", "wav", "m4a",
    "ogg", "mp4", "m4v", "mov", "avi", "wmv", "webm", "gz", "7z", "rar", "exe", "dmg", "css", "js", "json",
    "xml", "rss", "atom", "ics", "vcf", "woff", "woff2", "rdf", "akn", "feed",
];

fn pattern(source: &str) -> Regex {
    let built =
        RegexBuilder::new(source).case_insensitive(true).ignore_whitespace(true).unicode(false).build();
    built.expect("the pattern is fixed, and tested")
}

/// The ways in which publishing platforms address a file without an extension.
static DOWNLOAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"/downloads?/(downloads|file|download|attachment)s?/ | /download/?($|\?) | /download/\d
        | /(download|getfile|get_file|getdocument|attachment|viewfile|file|document)\.(cfm|aspx?|php|ashx|axd)\?
        | /-/media/ | /__data/assets/ | /serve_file/ | /download_file/ | /_file/ | /sites/[\w.-]+/files/
        | /wp-content/uploads/ | /getmedia/ | /getattachment/ | /mgconvert2pdf | \.(pdf|docx?)(/|\.aspx|&|$)
        | [?&](type|format|ext)=(pdf|docx?)(&|$) | [?&](wpdmdl|download|download_id)=",
    )
});

static SAYS_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(pdf|docx?|odt|xlsx?|pptx?)\b | \bword\ doc | \d\ ?[km]i?b\b"));

/// Addresses that change something on the server though they are plain GETs, bot protection's own among them.
static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[?&](slaction|add[-_]?to[-_]?(cart|basket|shortlist)|replytocom|_wpnonce)=
        | [?&](action|do|op|cmd)=(add|remove|delete|edit|vote|flag|log-?out|subscribe|unsubscribe)\w*(&|$)
        | /(log-?out|log-?off|sign-?out|unsubscribe|add-to-(cart|basket|shortlist))(\.\w+)?/?($|\?)
        | /(shortlist|basket|cart|favourites)/(add|remove)\b | /flag/(un)?flag/ | /cdn-cgi/ | /_incapsula_resource",
    )
});

static SIGN_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"/(log[-_]?[io]n|sign[-_]?in|wp-login|user-?login|authenticate|authori[sz]e|oauth2?|saml2?|sso|adfs|auth)
          (\.\w+)?(/|$)
        | ://(login|signin|sso|auth|accounts?)\.",
    )
});

/// A part of an address without its percent signs.
pub fn decoded(part: &str) -> Cow<'_, str> {
    percent_decode_str(part).decode_utf8_lossy()
}

/// The last part of the path, decoded. A final slash is ignored.
pub fn file_name(url: &Url) -> Cow<'_, str> {
    decoded(url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default())
}

/// The extension of the last part of the path, in lower case.
pub fn extension(url: &Url) -> Option<String> {
    let (_, extension) = url.path().rsplit('/').next()?.rsplit_once('.')?;
    (1..=5).contains(&extension.len()).then(|| extension.to_ascii_lowercase())
}

fn has_extension_in(url: &Url, extensions: &[&str]) -> bool {
    extension(url).is_some_and(|extension| extensions.contains(&extension.as_str()))
}

pub fn has_page_extension(url: &Url) -> bool {
    has_extension_in(url, &PAGES)
}

pub fn has_document_extension(url: &Url) -> bool {
    extension(url).is_some_and(|ending| {
        OTHER_ENDINGS.contains(&ending.as_str())
            || MediaType::iter().any(|media| media.is_document() && media.extension() == ending)
    })
}

/// A picture, film, archive, feed or the like.
pub fn is_not_text(url: &Url) -> bool {
    has_extension_in(url, NOT_TEXT)
}

pub fn looks_like_document(url: &Url, text: &str) -> bool {
    has_document_extension(url) || DOWNLOAD.is_match(&url[Position::BeforePath..]) || SAYS_FILE.is_match(text)
}

/// Whether a link's text begins with "Download".
pub fn says_download(text: &str) -> bool {
    text.get(.."download".len()).is_some_and(|start| start.eq_ignore_ascii_case("download"))
}

/// The folder that holds it, with its origin.
pub fn folder(url: &Url) -> &str {
    let address = url[..Position::AfterPath].trim_end_matches('/');
    address.rsplit_once('/').filter(|_| url.path() != "/").map_or(address, |(folder, _)| folder)
}

pub fn is_action(url: &Url) -> bool {
    ACTION.is_match(&url[Position::BeforePath..])
}

pub fn is_sign_in(url: &Url) -> bool {
    SIGN_IN.is_match(&url[..Position::AfterPath])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(path: &str) -> Url {
        Url::parse(&format!("https://example.org{path}")).unwrap()
    }

    #[test]
    fn each_platforms_documents_are_recognised() {
        let documents = "/download/downloads/id/4/name /downloads/file/4/name /sites/default/files/a /media/4/download \
            /media/4/title/pdf/x.pdf?m=1 /download.cfm?doc=a&ver=2 /-/media/a/b.ashx /__data/assets/file/1/a \
            /attachments/download.asp?file=4&type=pdf /serve_file/4 /A%20Policy.DOCX";
        for path in documents.split_whitespace() {
            assert!(looks_like_document(&at(path), "Policy"), "{path}");
        }
        assert!(looks_like_document(&at("/x/9"), "Policy (PDF, 2 MB)"));
        assert!(!looks_like_document(&at("/doctors/downloading-apps"), "Our doctors"));
    }

    #[test]
    fn actions_and_sign_in_pages_are_recognised() {
        assert!(is_action(&at("/kb5/x/service.page?id=1&slaction=ADD")));
        assert!(is_action(&at("/_Incapsula_Resource?SWJIYLWA=7")));
        assert!(!is_action(&at("/take-action/add-your-voice")));
        assert!(is_sign_in(&at("/Account/Login.aspx?ReturnUrl=%2Fsend")));
        assert!(!is_sign_in(&at("/local-authority/logins-explained")));
    }
}
