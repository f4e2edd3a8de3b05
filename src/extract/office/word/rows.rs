//! Rows of a Word table that begin some columns in.
//!
//! office_oxide ignores `w:gridBefore`, which would put their cells under the wrong headers.
//! So it is given a copy of the file in which an empty cell fills each gap.

use crate::extract::office::package::Package;
use crate::extract::xml::{Node, Nodes};

const GAP: &str = "<w:gridBefore ";
const END_OF_PROPERTIES: &str = "</w:trPr>";

/// Nothing if there is no gap, or if the file is at fault: reading it will say how.
pub fn with_gaps_filled(body: &[u8]) -> Option<Vec<u8>> {
    let mut package = Package::open(body).ok()?;
    let main = package.main_part();
    let xml = package.text(&main).ok().filter(|xml| xml.contains(GAP))?;
    let filler = |columns| format!(r#"<w:tc><w:tcPr><w:gridSpan w:val="{columns}"/></w:tcPr><w:p/></w:tc>"#);
    let filled = xml
        .split_inclusive(END_OF_PROPERTIES)
        .map(|stretch| stretch.to_owned() + &gap(stretch).map(filler).unwrap_or_default());
    package.with_parts(&[(main, filled.collect())])
}

/// The columns skipped by the row whose properties end this stretch. Tracked changes are left alone.
fn gap(stretch: &str) -> Option<u8> {
    let properties = &stretch[stretch.find(GAP)?..];
    let Node::Open(tag) = Nodes::of(properties).next()?.ok()? else { return None };
    let is_current = properties.ends_with(END_OF_PROPERTIES) && !stretch.contains("<w:trPrChange");
    tag.attribute("w:val")?.parse().ok().filter(|&columns| columns > 0 && is_current)
}
