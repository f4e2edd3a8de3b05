//! One page, one URL: the parts of an address that do not say which page it is.
//!
//! [`canonical`] drops what no server needs. [`identity`] also drops what a server may need, but that
//! changes while the document stays the same.

use std::borrow::Cow;

use url::{Position, Url};

/// Raise this whenever [`identity`] changes, so that stored keys are made again.
pub const KEY_VERSION: u32 = 1;

const TRACKING_PREFIXES: &[&str] = &["utm_", "mtm_", "hsa_", "wt.", "__hs", "_hs", "gad_"];
const TRACKING: &[&str] = &[
    "gclid",
    "gclsrc",
    "dclid",
    "gbraid",
    "wbraid",
    "srsltid",
    "_ga",
    "_gl",
    "fbclid",
    "igshid",
    "msclkid",
    "yclid",
    "twclid",
    "ttclid",
    "li_fat_id",
    "mc_cid",
    "mc_eid",
    "mkt_tok",
    "hsctatracking",
    "pk_campaign",
    "pk_kwd",
    "pk_keyword",
    "pk_source",
    "pk_medium",
    "pk_content",
    "pk_vid",
];
const SESSIONS: &[&str] = &[
    "jsessionid",
    "phpsessid",
    "sessid",
    "zenid",
    "oscsid",
    "cfid",
    "cftoken",
    "aspxautodetectcookiesupport",
];
/// Busters and one-time tokens on any address.
const ALWAYS_PASSING: &[&str] = &[
    "_",
    "cachebust",
    "cachebuster",
    "cache_bust",
    "nocache",
    "sfvrsn",
    "itok",
    "csrf",
    "_csrf",
    "csrftoken",
    "csrf_token",
    "_token",
    "authenticity_token",
    "__requestverificationtoken",
    "nonce",
    "_wpnonce",
];
/// Busters and tokens on a file's address. On a page's, they may say which page it is.
const PASSING_ON_FILES: &[&str] = &[
    "ver",
    "v",
    "m",
    "t",
    "ts",
    "timestamp",
    "mtime",
    "rev",
    "cb",
    "rnd",
    "rand",
    "hash",
    "refresh",
    "token",
    "expires",
];
const SIGNATURE_PREFIXES: &[&str] = &["x-amz-", "x-goog-"];
/// The rest of a signature, in a query that has `signature` or `sig`: S3, CloudFront, Google and Azure.
const SIGNATURE_PARTS: &[&str] = &[
    "signature",
    "sig",
    "expires",
    "exp",
    "awsaccesskeyid",
    "googleaccessid",
    "key-pair-id",
    "policy",
    "sv",
    "se",
    "st",
    "sp",
    "sr",
    "spr",
    "ss",
    "srt",
    "si",
    "skoid",
    "sktid",
    "skt",
    "ske",
    "sks",
    "skv",
];
const FILE_EXTENSIONS: &[&str] = &[
    "pdf", "doc", "docx", "odt", "rtf", "txt", "csv", "xls", "xlsx", "ods", "ppt", "pptx", "odp", "zip",
    "jpg", "jpeg", "png", "gif", "webp", "svg", "mp3", "mp4", "css", "js",
];

/// A fragment that a page's script takes for an address of its own: `#/plans` or `#!/plans`.
fn is_route(fragment: &str) -> bool {
    fragment.trim_start_matches('!').strip_prefix('/').is_some_and(|route| !route.is_empty())
}

/// The address to request: no fragment but a route, no tracking or session id, and one spelling of each character.
pub fn canonical(mut url: Url) -> Url {
    if !url.fragment().is_some_and(is_route) {
        url.set_fragment(None);
    }
    if url.path().contains(['%', ';', '(']) && !url.cannot_be_a_base() {
        let path = url
            .path()
            .split('/')
            .filter_map(without_session)
            .map(plainly_encoded)
            .collect::<Vec<_>>()
            .join("/");
        url.set_path(&path);
    }
    if let Some(query) = url.query() {
        let has_id = parameters(query).any(|parameter| parameter.name == "id");
        let kept = retain(query, |parameter| !is_needless(parameter, has_id));
        // A signature may cover the query as it was spelt.
        let kept = if is_signed(query) { kept } else { plainly_encoded(&kept).into_owned() };
        url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    url
}

/// What a canonical URL is known by: itself, less cache-busters, one-time tokens and signatures.
pub fn identity(url: &Url) -> Cow<'_, str> {
    let Some(query) = url.query() else { return url.as_str().into() };
    let (is_file, is_signed) = (is_file(url.path(), query), is_signed(query));
    let kept = retain(query, |parameter| {
        let name = parameter.name.as_str();
        !(ALWAYS_PASSING.contains(&name)
            || PASSING_ON_FILES.contains(&name)
                && (is_file && !is_a_word(parameter.value) || is_unix_time(parameter.value))
            || is_signed && SIGNATURE_PARTS.contains(&name)
            || SIGNATURE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
    });
    match kept.len() {
        length if length == query.len() => url.as_str().into(),
        0 => format!("{}{}", &url[..Position::AfterPath], &url[Position::AfterQuery..]).into(),
        _ => format!("{}?{kept}{}", &url[..Position::AfterPath], &url[Position::AfterQuery..]).into(),
    }
}

/// Whether an address has a part that [`identity`] drops, and so may not work for long.
pub fn may_expire(url: &Url) -> bool {
    identity(url) != url.as_str()
}

/// Whether what may expire is more than a cache-buster: the server is likely to check it.
pub fn has_signature(url: &Url) -> bool {
    let is_checked = |parameter: Parameter| matches!(parameter.name.as_str(), "token" | "expires");
    url.query().is_some_and(|query| is_signed(query) || parameters(query).any(is_checked) && may_expire(url))
}

struct Parameter<'a> {
    /// In lower case.
    name: String,
    value: &'a str,
    source: &'a str,
}

fn parameters(query: &str) -> impl Iterator<Item = Parameter<'_>> {
    query.split('&').filter(|source| !source.is_empty()).map(|source| {
        let (name, value) = source.split_once('=').unwrap_or((source, ""));
        Parameter { name: plainly_encoded(name).to_ascii_lowercase(), value, source }
    })
}

fn retain(query: &str, keep: impl Fn(&Parameter) -> bool) -> String {
    parameters(query).filter(keep).map(|parameter| parameter.source).collect::<Vec<_>>().join("&")
}

fn is_needless(parameter: &Parameter, has_id: bool) -> bool {
    let Parameter { name, value, .. } = parameter;
    match name.as_str() {
        // Open Objects repeats a record under each channel that leads to it.
        "localofferchannel" => has_id,
        // A training session or a service has an id too, but a short one.
        "sessionid" | "session_id" => value.len() > 6 || !value.bytes().all(|byte| byte.is_ascii_digit()),
        // Other long values may be a record's id, and are dropped only once a site's pages show them to be idle.
        "sid" | "session" => value.len() == 32 && value.bytes().all(|byte| byte.is_ascii_hexdigit()),
        name => {
            TRACKING.contains(&name)
                || SESSIONS.contains(&name)
                || name.starts_with("aspsessionid")
                || TRACKING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        }
    }
}

fn is_signed(query: &str) -> bool {
    parameters(query).any(|parameter| parameter.name == "sig" || parameter.name.ends_with("signature"))
}

/// Whether the address says which file it wants without the help of a parameter that might be a buster.
fn is_file(path: &str, query: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let is_download = ["download", "attachment", "file"].iter().any(|word| path.contains(word));
    let names_the_file = |parameter: Parameter| match parameter.name.as_str() {
        "wpdmdl" => true,
        "id" | "doc" | "docid" | "file" | "fileid" => is_download,
        name => !PASSING_ON_FILES.contains(&name) && has_file_extension(parameter.value),
    };
    has_file_extension(&path)
        || path.contains("/-/media/")
        || is_download
            && path
                .split('/')
                .any(|segment| segment.parse::<u64>().is_ok_and(|id| !(1990..2100).contains(&id)))
        || parameters(query).any(names_the_file)
}

/// `t=policy` names something. A buster has figures in it, or is too long to be a word.
fn is_a_word(value: &str) -> bool {
    value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn has_file_extension(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, end)| FILE_EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// Whether a value is a moment of these decades, in seconds or milliseconds.
fn is_unix_time(value: &str) -> bool {
    let decades = 1_500_000_000..2_500_000_000_u64;
    value.parse().is_ok_and(|number: u64| decades.contains(&number) || decades.contains(&(number / 1000)))
}

/// A path segment less Java's `;jsessionid=…`, or nothing if it is ASP.NET's `(S(…))`.
fn without_session(segment: &str) -> Option<&str> {
    let segment = segment.to_ascii_lowercase().find(";jsessionid=").map_or(segment, |at| &segment[..at]);
    // Markdown's links have their brackets escaped.
    let is_escaped = segment.starts_with("%28S%28") && segment.ends_with("%29%29");
    (!is_escaped && !matches!(segment.as_bytes(), [b'(', b'S' | b'A' | b'F' | b'X', b'(', .., b')', b')']))
        .then_some(segment)
}

/// Decodes the escapes of unreserved characters, and writes the others in capitals (RFC 3986, 6.2.2).
fn plainly_encoded(text: &str) -> Cow<'_, str> {
    let Some((head, escapes)) = text.split_once('%') else { return text.into() };
    let mut plain = head.to_owned();
    for part in escapes.split('%') {
        let escape =
            part.split_at_checked(2).filter(|(hex, _)| hex.bytes().all(|digit| digit.is_ascii_hexdigit()));
        // Beside a stray `%`, decoding could make a new escape.
        let Some((hex, rest)) = escape else { return text.into() };
        match u8::from_str_radix(hex, 16) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => plain.push(byte.into()),
            _ => plain.extend(["%", &hex.to_ascii_uppercase()]),
        }
        plain.push_str(rest);
    }
    plain.into()
}
