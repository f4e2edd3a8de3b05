//! A TOML file that people edit, and errors that point into it.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;

/// A mistake in a file of the operator's: where it is, and what to do about it.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

impl Error {
    pub fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line: None, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file.display(), self.message),
            None => write!(f, "{}: {}", self.file.display(), self.message),
        }
    }
}

/// The text of one file.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes =
            std::fs::read(path).map_err(|cause| Error::in_file(path, format!("cannot be read: {cause}")))?;
        Ok(Self::new(path, crate::charset::decode(&bytes, None).into_owned()))
    }

    pub fn new(path: &Path, text: String) -> Self {
        // Excel's "CSV (Macintosh)" ends its lines with a carriage return alone.
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        let line_starts = ends.filter(|&end| !text[end..].starts_with("\r\n")).map(|end| end + 1).collect();
        Self { path: path.to_owned(), text, line_starts }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|cause| {
            let line = cause.span().map(|span| self.line_at(span.start));
            let text = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
            Error { file: self.path.clone(), line, message: with_remedy(cause.message(), text) }
        })
    }

    pub fn error_at(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        Error { file: self.path.clone(), line: Some(self.line_at(span.start)), message: message.into() }
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) + 1
    }
}

/// A file's length and time, by which an edit is noticed.
#[derive(Clone, PartialEq, Eq)]
pub struct FileStamp(Option<(u64, SystemTime)>);

impl FileStamp {
    pub fn of(file: &Path) -> Self {
        Self(file.metadata().and_then(|facts| Ok((facts.len(), facts.modified()?))).ok())
    }
}

pub fn replace_file(file: &Path, text: &str) -> io::Result<()> {
    replace_file_with(file, |new| new.write_all(text.as_bytes()))
}

/// Writes `file` so that a reader sees all of its old content or all of the new.
pub fn replace_file_with<E: From<io::Error>>(
    file: &Path,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let mut new = tempfile::Builder::new()
        .prefix(".gleaner-")
        .permissions(std::fs::Permissions::from_mode(0o666))
        .tempfile_in(file.parent().unwrap_or(&file))?;
    if let Ok(old) = file.metadata() {
        new.as_file().set_permissions(old.permissions())?;
    }
    write(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(&file).map_err(io::Error::from)?;
    Ok(())
}

/// Turns the parser's complaint about `line` into advice. `toml` gives its errors only as text, so serde's standard
/// phrases are looked for. Only the advice depends on them: any other message is passed on as it is.
fn with_remedy(message: &str, line: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let first = quoted.next().unwrap_or_default();
    if message.starts_with("unknown field") || message.starts_with("unknown variant") {
        let what = if message.starts_with("unknown field") { "key" } else { "value" };
        let known: Vec<&str> = quoted.collect();
        return match nearest(first, known.iter().copied()) {
            Some(meant) => format!("unknown {what} `{first}`. Did you mean `{meant}`?"),
            None => format!("unknown {what} `{first}`. Use one of: {}.", known.join(", ")),
        };
    }
    if message.starts_with("missing field") {
        return format!("`{first}` is missing from this table. Add a line `{first} = …` to it.");
    }
    if line.contains(['“', '”', '‘', '’']) && !line.contains('"') {
        return "this line has curly quotes. Use straight ones (\").".to_owned();
    }
    if line.contains('\u{a0}') && !message.starts_with("invalid type") {
        return format!(
            "{message}. This line has a no-break space, as copied text often does: retype its spaces."
        );
    }
    if message.contains("expected a sequence") {
        return format!("{message}. Write a list in square brackets, and [[site]] with two of each.");
    }
    message.to_owned()
}

/// The known word that `typed` is probably a slip for.
pub(super) fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .map(|word| (strsim::jaro_winkler(&typed, word), word))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}
