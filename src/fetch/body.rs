//! Reading a response's body within its limits, and undoing its compression.

use std::io::{self, Read};
use std::time::Duration;

use flate2::bufread::GzDecoder;
use reqwest::{Version, header};
use tokio::time::{Instant, timeout_at};

use super::answer::{Failure, FailureKind};
use super::fault;
use crate::config::Limits;
use crate::extract::MediaType;

/// Enough of an error page or a redirect to tell whether it is a challenge.
pub(super) const GLANCE: usize = 512 * 1024;
const GZIP_SIGN: &[u8] = &[0x1f, 0x8b];

/// How much of a body is wanted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Extent {
    /// All of it, or a failure. The bytes decide whether a page's limits apply or a document's.
    Whole(Limits),
    /// Up to so many bytes, within so long.
    Beginning(usize, Duration),
    /// Likewise, but what has come when the time is up will do.
    WhatComes(usize, Duration),
}

pub(super) struct Reader<'a> {
    pub extent: Extent,
    pub content_type: Option<&'a str>,
    pub content_encoding: &'a str,
    pub started: Instant,
}

impl Reader<'_> {
    pub async fn read(&self, mut response: reqwest::Response) -> Result<Vec<u8>, Failure> {
        let (mut bytes, mut time) = self.first_limits();
        if let Extent::Whole(limits) = self.extent
            && response
                .content_length()
                .is_some_and(|length| length > limits.document_bytes.max(bytes) as u64)
        {
            return Err(too_large(limits.document_bytes.max(bytes)));
        }
        let mut body = Vec::with_capacity(response.content_length().unwrap_or(0).min(bytes as u64) as usize);
        loop {
            match timeout_at(self.started + time, response.chunk()).await {
                Ok(Ok(Some(chunk))) => body.extend_from_slice(&chunk),
                Ok(Ok(None)) => break,
                // Many servers hang up without TLS's close_notify, and here hanging up is what ends the body.
                Ok(Err(cause)) if is_unframed(&response) && fault::is_hang_up(&cause) => break,
                Ok(Err(cause)) => return Err(fault::failure(&cause)),
                Err(_) if matches!(self.extent, Extent::WhatComes(..)) && !body.is_empty() => break,
                Err(_) => {
                    time = self
                        .wider(&body)
                        .map(|(_, time)| time)
                        .filter(|wider| *wider > time)
                        .ok_or_else(|| too_slow(time))?
                }
            }
            if body.len() > bytes {
                if let Extent::Beginning(..) | Extent::WhatComes(..) = self.extent {
                    break;
                }
                bytes = self.room_for(&body, bytes)?;
            }
        }
        self.content_encoding.rsplit(',').try_fold(body, |body, coding| self.decoded(body, coding.trim()))
    }

    fn first_limits(&self) -> (usize, Duration) {
        match self.extent {
            Extent::Whole(limits) => (limits.page_bytes.min(limits.document_bytes), limits.page_time),
            Extent::Beginning(bytes, time) | Extent::WhatComes(bytes, time) => (bytes, time),
        }
    }

    /// The limits for what this beginning shows the body to be.
    fn wider(&self, beginning: &[u8]) -> Option<(usize, Duration)> {
        let Extent::Whole(limits) = self.extent else { return None };
        let is_page =
            matches!(MediaType::sniff(beginning, self.content_type), MediaType::Html | MediaType::Text);
        Some(if is_page {
            (limits.page_bytes, limits.page_time)
        } else {
            (limits.document_bytes, limits.document_time)
        })
    }

    fn room_for(&self, beginning: &[u8], limit: usize) -> Result<usize, Failure> {
        let limit = self.wider(beginning).map_or(limit, |(bytes, _)| bytes);
        if beginning.len() > limit { Err(too_large(limit)) } else { Ok(limit) }
    }

    /// A coding that is unknown, or that the bytes are plainly not in, is a mistaken header.
    fn decoded(&self, body: Vec<u8>, coding: &str) -> Result<Vec<u8>, Failure> {
        let mut decoder: Box<dyn Read> = match (coding.to_ascii_lowercase().as_str(), body.as_slice()) {
            (_, []) => return Ok(body),
            ("gzip" | "x-gzip", bytes) if bytes.starts_with(GZIP_SIGN) => {
                Box::new(Gzip(GzDecoder::new(bytes)))
            }
            ("deflate", [0x78, ..]) => Box::new(flate2::read::ZlibDecoder::new(&body[..])),
            ("deflate", _) => Box::new(flate2::read::DeflateDecoder::new(&body[..])),
            ("br", _) => Box::new(brotli_decompressor::Decompressor::new(&body[..], 8192)),
            ("zstd", _) => Box::new(zstd::Decoder::new(&body[..]).map_err(damaged)?),
            _ => return Ok(body),
        };
        let (mut limit, _) = self.first_limits();
        let mut plain = Vec::new();
        loop {
            let result = decoder.by_ref().take((limit + 1 - plain.len()) as u64).read_to_end(&mut plain);
            match self.extent {
                Extent::Beginning(bytes, _) if plain.len() > bytes || body.len() > bytes => return Ok(plain),
                Extent::WhatComes(..) if !plain.is_empty() => return Ok(plain),
                _ if plain.len() > limit => limit = self.room_for(&plain, limit)?,
                _ => return result.map(|_| plain).map_err(damaged),
            }
        }
    }
}

/// Whether nothing but the end of the connection marks the end of the body.
fn is_unframed(response: &reqwest::Response) -> bool {
    let has = |name| response.headers().contains_key(name);
    response.version() < Version::HTTP_2 && !has(header::CONTENT_LENGTH) && !has(header::TRANSFER_ENCODING)
}

/// Reads each member of a gzip stream, and leaves whatever follows them, such as a cache's comment.
struct Gzip<'a>(GzDecoder<&'a [u8]>);

impl Read for Gzip<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(into)?;
            let rest = *self.0.get_ref();
            if count > 0 || into.is_empty() || !rest.starts_with(GZIP_SIGN) {
                return Ok(count);
            }
            self.0 = GzDecoder::new(rest);
        }
    }
}

fn too_large(limit: usize) -> Failure {
    Failure::new(FailureKind::TooLarge, format!("larger than the limit of {} MB", limit / 1_000_000))
}

pub(super) fn too_slow(limit: Duration) -> Failure {
    Failure::new(FailureKind::Timeout, format!("not finished within {}", humantime::format_duration(limit)))
}

fn damaged(cause: io::Error) -> Failure {
    Failure::new(FailureKind::Network, format!("the compressed body is damaged or cut short: {cause}"))
}
