//! Lengths of time, sizes and times of day, as people type them.

use std::num::NonZeroU16;
use std::time::Duration;

use chrono::NaiveTime;
use serde::Deserialize;

use super::period::parse_time_of_day;
use crate::time::DAY;

/// A pause or a time-out: "1s", "250ms", "1.5s", "2m".
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Span(pub Duration);

impl TryFrom<toml::Value> for Span {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value.as_str().map(|text| humantime::parse_duration(text.trim())) {
            Some(Ok(span)) if span <= DAY => Ok(Self(span)),
            Some(Ok(_)) => Err(format!("{value} is longer than a day. Minutes are `m`, as in \"2m\".")),
            _ => Err(format!(
                "{value} is not a length of time. Write it in quotes with a unit: \"1s\" or \"250ms\"."
            )),
        }
    }
}

/// A whole number from 1 to `MOST`, with or without quotes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Count<const MOST: u16 = { u16::MAX }>(pub NonZeroU16);

impl<const MOST: u16> Count<MOST> {
    pub fn get<T: From<u16>>(self) -> T {
        self.0.get().into()
    }
}

impl<const MOST: u16> TryFrom<toml::Value> for Count<MOST> {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let count = unquoted(&value).parse().ok().filter(|count: &NonZeroU16| count.get() <= MOST);
        count
            .map(Self)
            .ok_or_else(|| format!("{value} will not do here. Give a whole number from 1 to {MOST}."))
    }
}

/// Of a million bytes each. SQLite cannot hold a value of a thousand.
pub(super) type Megabytes = Count<900>;

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct TimeOfDay(pub NaiveTime);

impl TryFrom<toml::Value> for TimeOfDay {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        parse_time_of_day(&unquoted(&value)).map(Self)
    }
}

fn unquoted(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.trim().to_owned(),
        toml::Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    }
}
