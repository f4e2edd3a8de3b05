//! Each run's report, as files under `data`.

use std::path::{Path, PathBuf};

use super::{Digest, Error, Report, sheet};
use crate::store::RunId;

pub fn folder(data: &Path, run: RunId) -> PathBuf {
    data.join("reports").join(format!("run-{run}"))
}

pub fn write_files(data: &Path, report: &Report) -> Result<(), Error> {
    let folder = folder(data, report.run);
    let (digest, csv) = (Digest::whole(report)?, sheet::csv(report, usize::MAX)?);
    let json = serde_json::to_vec(report).map_err(Error::layout)?;
    std::fs::create_dir_all(&folder).map_err(|cause| Error::File(folder.clone(), cause))?;
    for (name, content) in [
        ("report.txt", digest.text.as_bytes()),
        ("report.html", digest.html.as_bytes()),
        ("blocked.csv", &csv),
        ("report.json", &json),
    ] {
        std::fs::write(folder.join(name), content).map_err(|cause| Error::File(folder.join(name), cause))?;
    }
    Ok(())
}
