//! Object streams whose members are parsed only when asked for.
//!
//! Most of what they hold is tags, which plain text does not need and which can take longer to parse than it.

use std::cell::OnceCell;
use std::ops::Range;

use lopdf::{Object, ObjectStream, Stream, dictionary};

pub struct Packed {
    content: Vec<u8>,
    /// In the order of their numbers.
    members: Vec<Member>,
}

struct Member {
    number: u32,
    bytes: Range<usize>,
    parsed: OnceCell<Option<Box<Object>>>,
}

impl Packed {
    /// The content opens with a number and an offset for each member. Offsets count from `first`.
    pub fn new(content: Vec<u8>, first: usize) -> Option<Self> {
        let index = std::str::from_utf8(content.get(..first)?).ok()?;
        let index: Vec<u32> =
            index.split_ascii_whitespace().filter_map(|number| number.parse().ok()).collect();
        let mut entries = index.as_chunks::<2>().0.to_vec();
        entries.sort_by_key(|&[_, offset]| offset);
        let starts = || entries.iter().map(|&[_, offset]| first + offset as usize);
        let ranges = starts().zip(starts().skip(1).chain([content.len()])).map(|(start, end)| start..end);
        let member =
            |(&[number, _], bytes): (&[u32; 2], _)| Member { number, bytes, parsed: OnceCell::new() };
        let mut members: Vec<Member> = entries.iter().zip(ranges).map(member).collect();
        members.sort_by_key(|member| member.number);
        Some(Self { content, members })
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.members.iter().map(|member| member.number)
    }

    pub fn get(&self, number: u32) -> Option<&Object> {
        let member =
            &self.members[self.members.binary_search_by_key(&number, |member| member.number).ok()?];
        // lopdf parses a lone object only as part of something, so it gets a stream with one member.
        let parse = || {
            let content = [b"1 0 ", self.content.get(member.bytes.clone())?, b" "].concat();
            let stream = Stream::new(dictionary! { "N" => 1, "First" => 4 }, content);
            Some(Box::new(ObjectStream::new(&stream).ok()?.objects.pop_first()?.1))
        };
        member.parsed.get_or_init(parse).as_deref()
    }
}
