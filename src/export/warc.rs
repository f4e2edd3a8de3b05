//! WARC 1.1. The store keeps decoded bodies and not their headers, so each response's are written to fit its body.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::hex_digest;
use crate::safe_text::one_line;
use crate::store::{ExportRow, Original};
use crate::time::Timestamp;

const FIELDS: &str = "application/warc-fields";

pub struct Warc<W: Write> {
    output: W,
    /// Each record is a gzip member of its own, so that readers can seek to it.
    is_compressed: bool,
}

impl<W: Write> Warc<W> {
    pub fn new(output: W, is_compressed: bool, now: Timestamp) -> io::Result<Self> {
        let mut warc = Self { output, is_compressed };
        let about = fields(&[
            ("software", concat!("gleaner/", env!("CARGO_PKG_VERSION"))),
            ("format", "WARC File Format 1.1"),
            ("robots", "obey"),
            (
                "description",
                "Bodies are as received, less any content coding. HTTP headers are reconstructed.",
            ),
        ]);
        warc.record("warcinfo", now, &[("Content-Type", FIELDS)], &[about.as_bytes()])?;
        Ok(warc)
    }

    /// A page that scripts built was never a response, so it is a `resource`.
    pub fn write(&mut self, row: &ExportRow, original: &Original, body: &[u8]) -> io::Result<()> {
        let content_type = original.content_type.as_deref().unwrap_or(row.media_type.into());
        let digest = format!("sha256:{}", row.sha256);
        let (kind, block_type, head) = if original.is_rendered {
            ("resource", content_type, String::new())
        } else {
            let headers =
                fields(&[("Content-Type", content_type), ("Content-Length", &body.len().to_string())]);
            ("response", "application/http; msgtype=response", format!("HTTP/1.1 200 OK\r\n{headers}\r\n"))
        };
        let headers = [
            ("WARC-Target-URI", row.url.as_str()),
            ("WARC-Payload-Digest", &digest),
            ("WARC-Identified-Payload-Type", row.media_type.into()),
            ("Gleaner-Site", &row.site),
            ("Gleaner-Seq", &row.seq.to_string()),
            ("Content-Type", block_type),
        ];
        self.record(kind, original.fetched_at, &headers, &[head.as_bytes(), body])
    }

    pub fn write_gone(&mut self, row: &ExportRow) -> io::Result<()> {
        let reason = row.gone_reason.map(<&str>::from).unwrap_or_default();
        let mut facts = vec![("state", "gone"), ("gone-reason", reason)];
        facts.extend(row.moved_to.as_deref().map(|to| ("moved-to", to)));
        facts.extend(row.superseded_by.as_deref().map(|by| ("superseded-by", by)));
        let headers = [
            ("WARC-Target-URI", row.url.as_str()),
            ("Gleaner-Site", &row.site),
            ("Gleaner-Seq", &row.seq.to_string()),
            ("Content-Type", FIELDS),
        ];
        self.record(
            "metadata",
            row.last_changed.unwrap_or(row.first_seen),
            &headers,
            &[fields(&facts).as_bytes()],
        )
    }

    fn record(
        &mut self,
        kind: &str,
        date: Timestamp,
        headers: &[(&str, &str)],
        block: &[&[u8]],
    ) -> io::Result<()> {
        let block = block.concat();
        let common = fields(&[
            ("WARC-Type", kind),
            ("WARC-Record-ID", &format!("<urn:uuid:{}>", random_uuid())),
            ("WARC-Date", &date.to_string()),
            ("WARC-Block-Digest", &format!("sha256:{}", hex_digest(&block))),
            ("Content-Length", &block.len().to_string()),
        ]);
        let head = format!("WARC/1.1\r\n{common}{}\r\n", fields(headers));
        let write = |to: &mut dyn Write| {
            [head.as_bytes(), &block, b"\r\n\r\n"].iter().try_for_each(|part| to.write_all(part))
        };
        if !self.is_compressed {
            return write(&mut self.output);
        }
        let mut member = GzEncoder::new(&mut self.output, Compression::new(3));
        write(&mut member)?;
        member.try_finish()
    }
}

fn fields(pairs: &[(&str, &str)]) -> String {
    pairs.iter().map(|(name, value)| format!("{name}: {}\r\n", one_line(value))).collect()
}

/// Version 4, as RFC 9562 lays it out.
fn random_uuid() -> String {
    let digits = format!("{:032x}", fastrand::u128(..) & !(0xf << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62);
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
}
