//! Object streams whose members are parsed only when asked for.
//!
//! Most of what they hold is tags, which plain text does not need and which can take longer to parse than it.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use lopdf::{Object, ObjectStream, Stream, dictionary};

const LONE_INDEX: &[u8] = b"1 0 ";

pub struct Packed {
    content: Vec<u8>,
    /// In the order of their numbers.
    members: Vec<Member>,
    lone: RefCell<Stream>,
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
        let lone =
            Stream::new(dictionary! { "N" => 1, "First" => LONE_INDEX.len() as i64 }, LONE_INDEX.into());
        Some(Self { content, members, lone: lone.into() })
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.members.iter().map(|member| member.number)
    }

    fn member(&self, number: u32) -> Option<&Member> {
        self.members.get(self.members.binary_search_by_key(&number, |member| member.number).ok()?)
    }

    /// A member as it is written.
    pub fn source(&self, number: u32) -> Option<&[u8]> {
        self.content.get(self.member(number)?.bytes.clone())
    }

    pub fn get(&self, number: u32) -> Option<&Object> {
        self.member(number)?.parsed.get_or_init(|| self.parse(number).map(Box::new)).as_deref()
    }

    pub fn parse(&self, number: u32) -> Option<Object> {
        // lopdf parses a lone object only as part of something, so it gets a stream with one member.
        let lone = &mut *self.lone.borrow_mut();
        lone.content.truncate(LONE_INDEX.len());
        lone.content.extend(self.source(number)?.iter().chain(b" "));
        Some(ObjectStream::new(lone).ok()?.objects.pop_first()?.1)
    }
}
