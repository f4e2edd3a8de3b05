//! Where an export goes. A file that is already there is replaced only by a whole one.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;

use super::relay::Relay;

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
    let to_file = || {
        let existing = path.metadata().ok();
        // A pipe or a device cannot be replaced.
        if existing.as_ref().is_some_and(|facts| !facts.is_file()) {
            return to_stream(File::options().write(true).open(path)?, data, write);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut partial =
            (tempfile::Builder::new().prefix(".gleaner-").permissions(Permissions::from_mode(0o666)))
                .tempfile_in(path.parent().unwrap_or(&path))?;
        existing.map_or(Ok(()), |facts| partial.as_file().set_permissions(facts.permissions()))?;
        buffered(partial.as_file_mut(), write)?;
        partial.as_file().sync_all()?;
        partial.persist(&path)?;
        Ok(())
    };
    to_file().with_context(|| format!("{} was not written", path.display()))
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
