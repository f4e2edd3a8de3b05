//! The harvest in the forms that other programs load. `docs/export.md` describes each.

mod chunks;
mod folder;
mod footnotes;
mod sheet;
mod warc;

use std::io::{self, Write};

use serde::Serialize;

pub use chunks::{Chunk, ChunkSize};
pub use folder::{Folder, file_name};
pub use sheet::{LONGEST_CELL, Sheet};
pub use warc::Warc;

use crate::store::sha256;

pub fn write_line(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *output, value)?;
    writeln!(output)
}

fn hex_digest(bytes: &[u8]) -> String {
    sha256(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
