//! What the request log is told of each request, before it is sent and after.

use url::Url;

use super::answer::{Failure, Response};
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug)]
pub struct RequestId(pub i64);

pub struct Sending<'a> {
    pub at: Timestamp,
    /// Empty for a scan.
    pub site: &'a str,
    pub method: &'static str,
    pub url: &'a Url,
}

/// What came of a request.
#[derive(Clone, Debug, Default)]
pub struct Receipt {
    pub status: Option<u16>,
    /// Of the body that was read, after decompression.
    pub bytes: u64,
    /// Why there was no whole answer.
    pub error: Option<String>,
}

impl Receipt {
    pub(super) fn of(result: &Result<Response, Failure>) -> Self {
        match result {
            Ok(response) => {
                Self { status: Some(response.status), bytes: response.body.len() as u64, error: None }
            }
            Err(failure) => Self { error: Some(failure.detail.clone()), ..Self::default() },
        }
    }
}
