//! Bytes to text, in the encoding that they declare.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::markup::{self, Piece};

/// How far into a page its `<meta>` is looked for. The standard's 1,024 bytes are too few for real sites.
const META_WITHIN: usize = 32 * 1024;
/// How much the detector is shown, from the first byte that is not ASCII. It is slow.
const DETECTOR_SAMPLE: usize = 8 * 1024;

/// Decodes by the byte-order mark, else the `Content-Type` header, else `<meta>`, else `<?xml?>`, else detection.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let declared = content_type.and_then(charset_parameter).or_else(|| in_meta(bytes));
    declared.or_else(|| in_xml_declaration(bytes)).unwrap_or_else(|| detected(bytes)).decode(bytes).0
}

fn charset_parameter(content_type: &str) -> Option<&'static Encoding> {
    parameter(content_type, "charset")
}

fn in_xml_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    parameter(str::from_utf8(declaration).ok()?, "encoding").map(Encoding::output_encoding)
}

fn parameter(text: &str, name: &str) -> Option<&'static Encoding> {
    let mut words = text.split([';', '=', '"', '\'', ',', ' ']).filter(|word| !word.is_empty());
    words.find(|word| word.eq_ignore_ascii_case(name))?;
    Encoding::for_label_no_replacement(words.next()?.as_bytes())
}

fn in_meta(bytes: &[u8]) -> Option<&'static Encoding> {
    let (start, _) = UTF_8.decode_without_bom_handling(&bytes[..bytes.len().min(META_WITHIN)]);
    if !start.as_bytes().windows(7).any(|word| word.eq_ignore_ascii_case(b"charset")) {
        return None;
    }
    let declared = markup::pieces(&start).find_map(|piece| match piece {
        Piece::Open(tag) if tag.name() == "meta" => match tag.attribute("charset") {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes()),
            None => tag.attribute("http-equiv").and(tag.attribute("content")).and_then(charset_parameter),
        },
        _ => None,
    });
    // A `<meta>` that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTOR_SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(Some(b"uk"), Utf8Detection::Allow)
}
