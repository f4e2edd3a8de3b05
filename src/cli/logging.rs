//! Levelled logging, for diagnosis. It is off unless asked for, and goes to standard error.

use std::io::Write;

use chrono::SecondsFormat;
use log::LevelFilter;

use crate::safe_text::one_line;
use crate::time::Clock;

/// `verbosity` counts `-v` flags. `GLEANER_LOG`, or else `RUST_LOG`, takes env_logger's filters.
pub fn start(verbosity: u8) {
    let mut logger = env_logger::Builder::new();
    logger.filter_level(LevelFilter::Off);
    if let Ok(filters) = std::env::var("GLEANER_LOG").or_else(|_| std::env::var("RUST_LOG")) {
        logger.parse_filters(&filters);
    }
    if verbosity > 0 {
        logger.filter_module("gleaner", if verbosity == 1 { LevelFilter::Info } else { LevelFilter::Debug });
    }
    logger.format(|out, record| {
        let time = Clock::system().now().utc().to_rfc3339_opts(SecondsFormat::Millis, true);
        // A message may quote a site, which must not be able to write a line of its own.
        writeln!(
            out,
            "{time} {:<5} {}: {}",
            record.level(),
            record.target(),
            one_line(&record.args().to_string())
        )
    });
    logger.init();
}
