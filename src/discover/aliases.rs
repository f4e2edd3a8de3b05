//! One page, one row: addresses that are only other ways to spell a page's own.
//!
//! Two pages are aliases only if their texts are the same, so the spellings here can be generous.

use url::Url;

use super::tokens::Stem;
use super::traps;
use crate::config::host_name;
use crate::scope::link_kind::{self, decoded};

const PRINT_MARKS: [&str; 6] = ["print", "printable", "print-friendly", "printpdf", "printview", "amp"];

/// A key that is the same for all the usual spellings of an address. It leaves out the query, letter case, encoding,
/// final slash, default page, extension, language folder, print view, and the slug in `/info/12/transport`.
pub fn bare(url: &Url) -> String {
    let blanked = Stem::of(url).and_then(|stem| Url::parse(stem.blanked.split('&').next()?).ok());
    let mut path = decoded(blanked.as_ref().unwrap_or(url).path()).to_lowercase().replace(['+', ' '], "-");
    if link_kind::has_page_extension(url) {
        path.truncate(path.rfind('.').unwrap_or(path.len()));
    }
    let mut parts: Vec<&str> =
        path.split('/').filter(|part| !part.is_empty() && !PRINT_MARKS.contains(part)).collect();
    parts.drain(..usize::from(language_folder(url).is_some()).min(parts.len()));
    parts.pop_if(|name| ["index", "default"].contains(name));
    if let [.., number, _] = parts[..]
        && number.parse::<u64>().is_ok()
    {
        parts.pop();
    }
    format!("{}/{}", host_name(url).trim_start_matches("www."), parts.join("/"))
}

/// The first folder of the path, if it could be a language's code: `cy` or `zh-cn`.
pub fn language_folder(url: &Url) -> Option<&str> {
    let folder = url.path_segments()?.next()?;
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    (folder.split('-').count() <= 2 && folder.split('-').all(is_code)).then_some(folder)
}

/// A view for printing has the page's text with other furniture around it.
pub fn is_print_view(url: &Url) -> bool {
    let is_mark = |word: &str| PRINT_MARKS.iter().any(|mark| word.eq_ignore_ascii_case(mark));
    url.path().split('/').any(is_mark)
        || url.query_pairs().any(|(name, value)| is_mark(&name) || is_mark(&value))
}

/// Whether `url`, which gives the same text as `original`, is only another way to spell it.
pub fn is_alias(url: &Url, original: &Url) -> bool {
    traps::is_growing(url) || bare(url) == bare(original)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spellings_of_one_address_are_aliases() {
        let at = |path: &str| Url::parse(&format!("https://example.org{path}")).unwrap();
        let spellings = "/send/ehc/ /SEND/EHC /send/ehc.html /send/ehc/index.php /cy/send/ehc /send/ehc/print /send/%65hc?lang=en";
        for path in spellings.split(' ') {
            assert!(is_alias(&at(path), &at("/send/ehc")), "{path}");
        }
        assert!(is_alias(&at("/info/12/transport"), &at("/info/12/school-transport")));
        for path in ["/send/travel", "/send/ehc/reviews", "/send"] {
            assert!(!is_alias(&at(path), &at("/send/ehc")), "{path}");
        }
    }
}
