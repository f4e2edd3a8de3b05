//! The streams of Word's and Excel's old formats, and the little-endian numbers in them.

use std::io::Cursor;

use office_oxide::cfb::CfbReader;

pub fn stream(body: &[u8], name: &str) -> Option<Vec<u8>> {
    CfbReader::new(Cursor::new(body)).ok()?.open_stream(name).ok()
}

/// The unsigned number in `N` bytes at an offset.
pub fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let bytes: &[u8; N] = bytes.get(at..)?.first_chunk()?;
    Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// Takes off the front of `rest` some bytes that follow their count, which has `N` bytes itself.
pub fn counted<'a, const N: usize>(rest: &mut &'a [u8], bytes_each: usize) -> Option<&'a [u8]> {
    let count = number::<N>(rest, 0)?;
    rest.split_off(..N + count * bytes_each).map(|taken| &taken[N..])
}
