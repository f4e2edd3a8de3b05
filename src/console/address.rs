//! Reading the addresses that people type: the console's own, and those of other sites.

use axum::extract::Query;
use axum::http::Uri;
use serde::de::DeserializeOwned;
use url::{Url, form_urlencoded};

use super::{Error, Result};
use crate::config::WebAddress;

/// An address with more values than this is not searched for the one that is wrong.
const MOST_VALUES: usize = 20;

/// What a page is asked for. An empty value, as a form sends for an unused field, counts as none.
pub fn query<Asked: DeserializeOwned>(uri: &Uri) -> Result<Asked> {
    let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let pairs: Vec<_> = pairs.filter(|(_, value)| !value.trim().is_empty()).collect();
    let without = |left_out: Option<usize>| {
        let kept = pairs.iter().enumerate().filter(|(at, _)| Some(*at) != left_out).map(|(_, pair)| pair);
        format!(
            "{}?{}",
            uri.path(),
            form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish()
        )
    };
    let read = |address: &str| Query::<Asked>::try_from_uri(&address.parse().ok()?).ok();
    if let Some(Query(asked)) = read(&without(None)) {
        return Ok(asked);
    }
    let mut trials = pairs.iter().enumerate().take(MOST_VALUES).map(|(at, pair)| (pair, without(Some(at))));
    Err(match trials.find(|(_, address)| read(address).is_some()) {
        Some(((name, value), instead)) => {
            Error::WrongValue { name: name.to_string(), value: value.to_string(), instead }
        }
        None => Error::Incomplete,
    })
}

/// People leave out `https://`.
pub fn web_address(typed: &str) -> Result<Url, String> {
    let typed = typed.trim();
    if typed.is_empty() || typed.contains(char::is_whitespace) && !typed.contains('/') {
        return Err("give a web address, like https://www.example.org/send.".into());
    }
    let whole = if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
    whole.parse().map(|WebAddress(url)| url)
}
