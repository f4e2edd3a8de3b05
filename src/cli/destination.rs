//! Where an export goes. A file that is already there is replaced only by a whole one.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::Context;

use super::relay::Relay;
use crate::config::replace_file_with;

const BUFFER_BYTES: usize = 128 * 1024;

/// Runs `write` on the file at `path`, or else on standard output. `data` is the folder of the store that it reads.
pub fn write_to(
    path: Option<&Path>,
    data: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let Some(path) = path.filter(|path| *path != "-") else {
        return to_stream(io::stdout().as_fd().try_clone_to_owned()?.into(), data, write);
    };
    // A pipe or a device cannot be replaced.
    let written = match path.metadata().is_ok_and(|facts| !facts.is_file()) {
        true => File::options()
            .write(true)
            .open(path)
            .map_err(Into::into)
            .and_then(|to| to_stream(to, data, write)),
        false => replace_file_with(path, |file| buffered(file, write)),
    };
    written.with_context(|| format!("{} was not written", path.display()))
}

fn to_stream(
    mut stream: File,
    data: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // A file never keeps us waiting.
    if stream.metadata()?.is_file() {
        return buffered(&mut stream, write);
    }
    let mut relay = Relay::new(stream, data)?;
    let written = buffered(&mut relay, write);
    written.and(relay.finish().map_err(Into::into))
}

fn buffered(
    output: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
    write(&mut output).and_then(|()| Ok(output.flush()?))
}
