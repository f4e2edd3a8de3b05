//! Addresses that only carry another: a mail filter's wrapper, or a viewer that is handed a document.

use std::borrow::Cow;

use url::Url;

use super::address::{has_file_format, is_web, resolve};

/// A forwarded email's links are wrapped again at each hop.
const MOST_WRAPPERS: usize = 8;
/// Sites that show a publication page by page, and keep its file to themselves.
const CLOSED_VIEWERS: &[&str] = &[
    "issuu.com",
    "flipsnack.com",
    "yumpu.com",
    "calameo.com",
    "heyzine.com",
    "publuu.com",
    "scribd.com",
    "slideshare.net",
    "anyflip.com",
    "fliphtml5.com",
    "flippingbook.com",
    "flipbookpdf.net",
    "pagetiger.com",
    "yudu.com",
    "sway.office.com",
    "sway.cloud.microsoft",
];

/// Where a Safe Links address, or a Google redirect, leads. Any other address is returned as it is.
///
/// A Safe Links address also names the member of staff who got the email, so its query is never kept.
pub fn unwrapped(mut url: Url) -> Url {
    for _ in 0..MOST_WRAPPERS {
        let names: &[&str] = match url.path() {
            _ if is_safe_link(&url) => &["url"],
            "/url" if is_on(&url, "google.com") || is_on(&url, "google.co.uk") => &["q", "url"],
            _ => return url,
        };
        match parameter(&url, names).and_then(|inner| Url::parse(&inner).ok()).filter(is_web) {
            Some(inner) => url = inner,
            None => break,
        }
    }
    if is_safe_link(&url) {
        url.set_query(None);
    }
    url
}

/// A word with any Safe Links address in it unwrapped, for where the address was pasted as text.
pub fn unwrapped_word(word: &str) -> Cow<'_, str> {
    let unwrap = |start: usize| {
        let address = word[start..].trim_end_matches(['.', ',', ';', ')', ']', '>', '"']);
        let url = Url::parse(address).ok().filter(is_safe_link)?;
        Some(format!("{}{}{}", &word[..start], unwrapped(url), &word[start + address.len()..]))
    };
    let is_wrapped = word.len() > "https://safelinks".len() && word.contains("safelinks");
    let start = is_wrapped.then(|| word.rfind("https://")).flatten();
    start.and_then(unwrap).map_or(word.into(), Cow::Owned)
}

fn is_safe_link(url: &Url) -> bool {
    is_on(url, "safelinks.protection.outlook.com")
        || is_on(url, "safelinks.protection.office365.us")
        || url.path().ends_with("/atp-safelinks.html")
}

/// The document that pdf.js, ViewerJS, a flip book, or Google's or Office's viewer is asked to show.
pub fn viewed_document(viewer: &Url) -> Option<Url> {
    viewer.query().or(viewer.fragment())?;
    let path = viewer.path().to_ascii_lowercase();
    let is_in = |folders: &[&str]| folders.iter().any(|folder| path.contains(folder));
    let is_a_service =
        ["/gview", "/viewer", "/op/view.aspx", "/op/embed.aspx"].iter().any(|end| path.ends_with(end));
    let reference = if has_file_format(&path) {
        return None;
    } else if is_in(&["/viewerjs"]) {
        viewer.fragment().filter(|file| file.contains(['.', '/']))?.to_owned()
    } else if path.ends_with("/viewer.html") || is_in(&["pdfjs", "pdf.js", "pdf-js"]) {
        parameter(viewer, &["file"])?
    } else {
        // A script that serves files takes such parameters too, but as names of its own and not as addresses.
        let given = parameter(viewer, &["url", "src", "file", "pdf"])?;
        let is_a_viewer = is_a_service || is_in(&["viewer", "flip"]) && has_file_format(&given);
        Some(given).filter(|given| is_a_viewer && (given.starts_with("http") || given.starts_with('/')))?
    };
    resolve(viewer, &reference).filter(is_web)
}

pub fn is_closed_viewer(url: &Url) -> bool {
    // A publisher's own page on such a site is one step deep, and is no publication.
    let is_a_publication = url.path().trim_matches('/').contains(['/', '.'])
        || url.host_str().is_some_and(|host| host.starts_with("sway."));
    is_a_publication && CLOSED_VIEWERS.iter().any(|domain| is_on(url, domain))
}

pub fn is_on(url: &Url, domain: &str) -> bool {
    url.host_str()
        .and_then(|host| host.strip_suffix(domain))
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn parameter(url: &Url, names: &[&str]) -> Option<String> {
    let is_wanted = |name: &str| names.iter().any(|wanted| name.eq_ignore_ascii_case(wanted));
    url.query_pairs()
        .find(|(name, value)| is_wanted(name) && !value.is_empty())
        .map(|(_, value)| value.into_owned())
}
