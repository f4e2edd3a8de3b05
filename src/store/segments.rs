//! Reading, writing and merging the segments of the search index.

use std::collections::{BTreeSet, HashMap};

use rusqlite::params;

use super::values::Compact;
use super::{Error, Result, Store};
use crate::search::rank::Segment;
use crate::search::segment::{BLOCKS, Block, Directory, Merger, StemPostings, block_of};

/// A merge makes no larger segment, so that it is one short transaction and a search's tallies stay in the cache.
const MOST_PASSAGES: usize = 128_000;
/// Segments of under half that size are merged once there are this many.
const MOST_SMALL_SEGMENTS: usize = 8;
/// A segment is rewritten once one in this many of its URLs is stale.
const STALE_ONE_IN: usize = 4;

struct Size {
    id: i64,
    passages: usize,
    urls: usize,
    stale: usize,
}

fn damaged() -> Error {
    Error::Damaged("the search index cannot be read".into())
}

fn block_id(segment: i64, block: u32) -> i64 {
    segment * i64::from(BLOCKS) + i64::from(block)
}

impl Store {
    /// The largest first.
    pub(super) fn segment_ids(&self) -> Result<Vec<i64>> {
        self.all("SELECT id FROM search_segment ORDER BY passages DESC, id", [], |row| row.get(0))
    }

    pub(super) fn segment<'q>(&self, id: i64, stems: &BTreeSet<&'q str>) -> Result<Segment<'q>> {
        let mut postings = HashMap::new();
        for &stem in stems {
            self.with_block(id, block_of(stem), |block| {
                let found = block.into_iter().find(|(own, _)| *own == stem);
                postings.extend(found.map(|(_, bytes)| (stem, bytes.to_vec())));
            })?;
        }
        Ok(Segment { id, directory: self.directory(id)?, postings })
    }

    fn directory(&self, segment: i64) -> Result<Directory> {
        let sql = "SELECT directory FROM search_segment WHERE id = ?";
        self.one(sql, [segment], |row| row.get::<_, Compact<_>>(0))?.0.ok_or_else(damaged)
    }

    /// Calls `take`, unless the segment has no stem in that block.
    fn with_block(&self, segment: i64, block: u32, take: impl FnOnce(Block)) -> Result<()> {
        let sql = "SELECT postings FROM search_block WHERE id = ?";
        let read = self.optional(sql, [block_id(segment, block)], |row| {
            Ok(postcard::from_bytes(row.get_ref(0)?.as_blob()?).map(take))
        })?;
        read.unwrap_or(Ok(())).map_err(|_| damaged())
    }

    pub(super) fn add_segment(&self, directory: &Directory) -> Result<i64> {
        let sql = "INSERT INTO search_segment (urls, passages, directory) VALUES (?, ?, ?)";
        self.execute(
            sql,
            params![directory.entries.len(), directory.lengths.len(), Compact(Some(directory))],
        )?;
        Ok(self.db.last_insert_rowid())
    }

    pub(super) fn add_postings(&self, segment: i64, postings: &StemPostings) -> Result<()> {
        for (number, block) in postings.blocks() {
            let bytes = postcard::to_stdvec(&block).map_err(|_| damaged())?;
            self.execute(
                "INSERT INTO search_block VALUES (?, ?)",
                params![block_id(segment, number), bytes],
            )?;
        }
        Ok(())
    }

    /// Merges small and stale segments, as each costs a search some time. It can take seconds.
    pub fn merge_index(&self) -> Result<()> {
        let is_small = |size: &Size| size.passages < MOST_PASSAGES / 2;
        let is_stale = |size: &Size| size.stale * STALE_ONE_IN >= size.urls;
        let mut sizes = self.segment_sizes()?;
        let has_many_small = sizes.iter().filter(|size| is_small(size)).count() >= MOST_SMALL_SEGMENTS;
        sizes.retain(|size| is_stale(size) || (has_many_small && is_small(size)));
        let (mut group, mut passages) = (Vec::new(), 0);
        for size in sizes {
            if passages + size.passages > MOST_PASSAGES {
                self.merge(&std::mem::take(&mut group))?;
                passages = 0;
            }
            group.push(size.id);
            passages += size.passages;
        }
        self.merge(&group)
    }

    /// Rewrites every segment that has words of a text that is no longer current.
    pub(super) fn drop_stale_postings(&self) -> Result<()> {
        self.segment_sizes()?.iter().filter(|size| size.stale > 0).try_for_each(|size| self.merge(&[size.id]))
    }

    fn segment_sizes(&self) -> Result<Vec<Size>> {
        let sql = "SELECT id, passages, urls, urls - (SELECT count(*) FROM search_entry WHERE segment = id)
                   FROM search_segment ORDER BY id";
        self.all(sql, [], |row| {
            row.try_into().map(|(id, passages, urls, stale)| Size { id, passages, urls, stale })
        })
    }

    /// Only the holder of the crawl's lock merges, so no source can vanish meanwhile.
    fn merge(&self, sources: &[i64]) -> Result<()> {
        if sources.is_empty() {
            return Ok(());
        }
        self.write(|| {
            let mut merger = Merger::default();
            for &source in sources {
                let current =
                    self.all("SELECT url FROM search_entry WHERE segment = ?", [source], |row| row.get(0))?;
                merger.add_source(&self.directory(source)?, &current.into_iter().collect());
            }
            if !merger.directory.entries.is_empty() {
                self.write_merged(&merger, sources)?;
            }
            for &source in sources {
                let blocks = [block_id(source, 0), block_id(source + 1, 0)];
                self.execute("DELETE FROM search_block WHERE id >= ? AND id < ?", blocks)?;
                self.execute("DELETE FROM search_segment WHERE id = ?", [source])?;
            }
            Ok(())
        })
    }

    fn write_merged(&self, merger: &Merger, sources: &[i64]) -> Result<()> {
        let merged = self.add_segment(&merger.directory)?;
        for number in 0..BLOCKS {
            let mut postings = StemPostings::default();
            for (place, &source) in sources.iter().enumerate() {
                self.with_block(source, number, |block| merger.merge_block(place, block, &mut postings))?;
            }
            self.add_postings(merged, &postings)?;
        }
        let sql = "UPDATE search_entry SET segment = ? WHERE segment = ?";
        sources.iter().try_for_each(|&source| self.execute(sql, [merged, source]).map(drop))
    }
}
