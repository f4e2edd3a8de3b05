//! The Ombudsman's listings, which run newest first and so are paged only until known decisions appear.

use url::Url;

use crate::scope::link_kind::file_name;

/// A decision's address ends in its reference, such as `23-019-356`.
pub fn is_decision(url: &Url) -> bool {
    let name = file_name(url);
    name.split('-').map(str::len).eq([2, 3, 3])
        && name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

/// The place of `url` in its listing, if it is a numbered page of one.
pub fn page_number(url: &Url) -> Option<u32> {
    let is_pager = |key: &str| {
        let key = key.to_ascii_lowercase();
        (key.contains("page") && !key.contains("size"))
            || ["p", "pg", "start", "offset", "skip"].contains(&key.as_str())
    };
    let in_query = url.query_pairs().find(|(key, _)| is_pager(key)).and_then(|(_, value)| value.parse().ok());
    in_query.or_else(|| file_name(url).parse().ok())
}

/// Which of a listing's links is its next page.
pub fn next_page<'a>(page: &Url, links: impl Iterator<Item = &'a Url>) -> Option<&'a Url> {
    let current = page_number(page).unwrap_or(1);
    let numbered = links.filter_map(|url| Some((page_number(url)?, url)));
    numbered.filter(|(number, _)| *number > current).min_by_key(|(number, _)| *number).map(|(_, url)| url)
}
