//! Writing to the terminal. Results go to standard output, and everything else to standard error.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;

use crate::safe_text::{one_line, printable};

pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", printable(text.trim_end()))
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(&serde_json::to_string(value)?)
}

pub fn tell(news: &str) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", printable(news));
}

/// Rows under a header, in columns. A column of numbers is set to the right.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect();
    let columns: [(usize, bool); N] = std::array::from_fn(|column| {
        let cells = || rows.iter().map(|row| row[column].as_str());
        let width = cells().chain([header[column]]).map(|cell| cell.chars().count()).max().unwrap_or(0);
        (width, cells().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit())))
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(columns).map(|(cell, (width, is_numbers))| match is_numbers {
            true => format!("{cell:>width$}"),
            false => format!("{cell:<width$}"),
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    [header.map(str::to_owned)].iter().chain(&rows).map(line).collect()
}

/// "2h 5m", "40s": the two largest units.
pub fn roughly(time: Duration) -> String {
    let exact = humantime::format_duration(Duration::from_secs(time.as_secs())).to_string();
    exact.split(' ').take(2).collect::<Vec<_>>().join(" ")
}
