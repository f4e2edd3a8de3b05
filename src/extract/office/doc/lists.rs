//! The definitions of lists in a `.doc` file ([MS-DOC] PlfLst and PlfLfo).

use rustc_hash::FxHashMap;

use crate::extract::numbering::Numerals;
use crate::extract::office::binary::{counted, number};
use crate::extract::office::word::{LEVELS, Level, List};

/// The lists in the order in which paragraphs number them. The levels of the definitions follow them.
pub fn read(mut definitions: &[u8], mut lists: &[u8]) -> Option<Vec<List>> {
    let mut by_id = FxHashMap::default();
    for head in counted::<2>(&mut definitions, 28)?.as_chunks::<28>().0 {
        let mut list = List { definition: number::<4>(head, 0)?, ..List::default() };
        let is_simple = head[26] & 1 != 0;
        for slot in &mut list.levels[..if is_simple { 1 } else { LEVELS }] {
            *slot = level(&mut definitions)?;
        }
        by_id.insert(list.definition, list);
    }
    let heads = counted::<4>(&mut lists, 16)?.as_chunks::<16>().0;
    let list = |head: &[u8; 16]| {
        let mut list = number::<4>(head, 0).and_then(|id| by_id.get(&id).cloned()).unwrap_or_default();
        apply_overrides(&mut list, head[12], &mut lists);
        list
    };
    Some(heads.iter().map(list).collect())
}

fn apply_overrides(list: &mut List, count: u8, rest: &mut &[u8]) -> Option<()> {
    const HAS_START: u8 = 0x10;
    const HAS_FORMAT: u8 = 0x20;
    rest.split_off(..4)?;
    for _ in 0..count {
        let head = rest.split_off(..8)?;
        let slot = list.levels.get_mut(usize::from(head[4] & 0x0f))?;
        if head[4] & HAS_FORMAT != 0 {
            *slot = level(rest)?;
        } else if head[4] & HAS_START != 0 {
            slot.start = number::<4>(head, 0)? as u32;
        }
        slot.restarts = head[4] & HAS_START != 0;
    }
    Some(())
}

/// Takes an LVL off the front of `rest`.
fn level(rest: &mut &[u8]) -> Option<Level> {
    let head = rest.split_off(..28)?;
    rest.split_off(..usize::from(head[24]) + usize::from(head[25]))?;
    // A character below 9 stands for the number of that level.
    let part = |&unit: &[u8; 2]| match u16::from_le_bytes(unit) {
        level @ 0..9 => format!("%{}", level + 1),
        unit => String::from_utf16_lossy(&[unit]),
    };
    let pattern = counted::<2>(rest, 2)?.as_chunks().0.iter().map(part).collect();
    let numerals = match head[4] {
        0x17 => None,
        format => Some(Numerals::like(["1", "I", "i", "A", "a"].get(usize::from(format)).unwrap_or(&"1"))),
    };
    Some(Level { start: number::<4>(head, 0)? as u32, numerals, pattern, restarts: false })
}
