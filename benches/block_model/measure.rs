//! Prints the blocks of each page named, as one line of JSON, for `train.py`.

use gleaner::extract::html::{self, Page};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let url = "file:///page.html".parse()?;
    for file in std::env::args().skip(1) {
        let html = html::parse(&std::fs::read(file)?, None)?;
        let blocks = Page::of(&html, &url)?.measured_blocks();
        let rows = blocks.iter().map(|(is_protected, block)| {
            json!({
                "text": block.text,
                "length": block.length,
                "features": block.features.as_slice(),
                "is_protected": is_protected,
                "introduces": block.introduces,
            })
        });
        println!("{}", json!(rows.collect::<Vec<_>>()));
    }
    Ok(())
}
