//! Reading a response's body within its limits, and undoing its compression.

use std::io::{self, Read};
use std::time::Duration;

use flate2::bufread::GzDecoder;
use reqwest::{Version, header};
use tokio::time::{Instant, timeout_at};

use super::answer::{Failure, FailureKind};
use super::fault;
use super::spool::{Download, Spool};
use crate::config::Limits;
use crate::extract::MediaType;
use crate::large::{LARGE, Reservation, blocking};

/// Enough of an error page or a redirect to tell whether it is a challenge.
pub(super) const ERROR_PAGE_BYTES: usize = 512 * 1024;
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

/// Why there is no body.
pub(super) enum Unread {
    Failed(Failure),
    /// Our own disk failed.
    Spool(io::Error),
}

impl From<Failure> for Unread {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

#[derive(Clone)]
pub(super) struct Reader {
    pub extent: Extent,
    pub content_type: Option<String>,
    pub content_encoding: String,
    pub started: Instant,
}

impl Reader {
    pub async fn read(
        &self,
        response: reqwest::Response,
        spool: &Spool,
    ) -> Result<(Vec<u8>, Reservation), Unread> {
        let download = self.download(response, spool).await?;
        let is_coded = !self.content_encoding.is_empty();
        let (mut body, mut reservation) = download.finish(is_coded).await.map_err(Unread::Spool)?;
        for coding in self.content_encoding.rsplit(',').map(str::trim) {
            if reservation.is_empty() {
                let most = if self.is_whole() { LARGE } else { usize::MAX };
                match self.decoded(&body, coding, most)? {
                    None => continue,
                    Some(plain) if plain.len() <= most => {
                        body = plain;
                        continue;
                    }
                    Some(_) => {}
                }
                // How large it is will be known only afterwards.
                reservation = spool.budget.reserve(usize::MAX).await;
            }
            let (reader, coding) = (self.clone(), coding.to_owned());
            let decode =
                move || reader.decoded(&body, &coding, usize::MAX).map(|plain| plain.unwrap_or(body));
            body = blocking(decode).await?;
        }
        Ok((body, reservation))
    }

    async fn download<'a>(
        &self,
        mut response: reqwest::Response,
        spool: &'a Spool,
    ) -> Result<Download<'a>, Unread> {
        let (mut bytes, mut time) = self.first_limits();
        let stated = usize::try_from(response.content_length().unwrap_or(0)).unwrap_or(usize::MAX);
        if let Extent::Whole(limits) = self.extent
            && stated > limits.document_bytes
        {
            return Err(too_large(limits.document_bytes).into());
        }
        let mut body = Download::new(spool, stated.min(bytes), self.is_whole());
        loop {
            match timeout_at(self.started + time, response.chunk()).await {
                Ok(Ok(Some(chunk))) => body.add(&chunk).await.map_err(Unread::Spool)?,
                Ok(Ok(None)) => break,
                // Many servers hang up without TLS's close_notify, and here hanging up is what ends the body.
                Ok(Err(cause)) if is_unframed(&response) && fault::is_hang_up(&cause) => break,
                Ok(Err(cause)) => return Err(fault::failure(&cause).into()),
                Err(_) if matches!(self.extent, Extent::WhatComes(..)) && body.length > 0 => break,
                Err(_) => {
                    time = self
                        .wider(body.beginning())
                        .map(|(_, time)| time)
                        .filter(|wider| *wider > time)
                        .ok_or_else(|| too_slow(time))?
                }
            }
            if body.length > bytes {
                if !self.is_whole() {
                    break;
                }
                bytes = self.room_for(body.beginning(), body.length, bytes)?;
            }
        }
        Ok(body)
    }

    fn is_whole(&self) -> bool {
        matches!(self.extent, Extent::Whole(_))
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
        let is_page = matches!(
            MediaType::sniff(beginning, self.content_type.as_deref()),
            MediaType::Html | MediaType::Text
        );
        Some(if is_page {
            (limits.page_bytes, limits.page_time)
        } else {
            (limits.document_bytes, limits.document_time)
        })
    }

    fn room_for(&self, beginning: &[u8], length: usize, limit: usize) -> Result<usize, Failure> {
        let limit = self.wider(beginning).map_or(limit, |(bytes, _)| bytes);
        if length > limit { Err(too_large(limit)) } else { Ok(limit) }
    }

    /// None if the coding is unknown, or the bytes are plainly not in it: the header is then a mistake.
    /// Decoding stops early once it has given more than `most` bytes.
    fn decoded(&self, body: &[u8], coding: &str, most: usize) -> Result<Option<Vec<u8>>, Failure> {
        let mut decoder: Box<dyn Read> = match (coding.to_ascii_lowercase().as_str(), body) {
            (_, []) => return Ok(None),
            ("gzip" | "x-gzip", _) if body.starts_with(GZIP_SIGN) => Box::new(Gzip(GzDecoder::new(body))),
            ("deflate", [0x78, ..]) => Box::new(flate2::read::ZlibDecoder::new(body)),
            ("deflate", _) => Box::new(flate2::read::DeflateDecoder::new(body)),
            ("br", _) => Box::new(brotli_decompressor::Decompressor::new(body, 8192)),
            ("zstd", _) => Box::new(zstd::Decoder::new(body).map_err(damaged)?),
            _ => return Ok(None),
        };
        let (mut limit, _) = self.first_limits();
        let mut plain = Vec::new();
        loop {
            let wanted = limit.min(most) + 1 - plain.len();
            let result = decoder.by_ref().take(wanted as u64).read_to_end(&mut plain);
            match self.extent {
                _ if plain.len() > most => break,
                Extent::Beginning(bytes, _) if plain.len() > bytes || body.len() > bytes => break,
                Extent::WhatComes(..) if !plain.is_empty() => break,
                _ if plain.len() > limit => limit = self.room_for(&plain, plain.len(), limit)?,
                _ => return result.map(|_| Some(plain)).map_err(damaged),
            }
        }
        Ok(Some(plain))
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
