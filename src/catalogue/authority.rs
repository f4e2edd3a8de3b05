//! Local authorities, by any of the names and codes that people give them.

use std::collections::BTreeMap;
use std::path::Path;

use crate::config::{Allowlist, Site, SiteKind, Source};

const ENGLAND: &str = include_str!("../../allowlist/councils.toml");

/// Words that one writer puts in a council's name and another leaves out.
const STYLES: &str =
    "and borough city corporation council county district mbc metropolitan of royal the unitary";
/// Places that go by two names.
const OTHER_NAMES: [(&str, &str); 5] = [
    ("kingston upon hull", "hull"),
    ("newcastle upon tyne", "newcastle"),
    ("bcp", "bournemouth christchurch poole"),
    ("kingston", "kingston upon thames"),
    ("richmond", "richmond upon thames"),
];

/// What is left of a name, an id or a code once its style is taken off: "London Borough of Barnet" is "barnet".
pub fn key(name: &str) -> String {
    let name = name.to_lowercase().replace("london borough", " ");
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    let is_style = |word: &str| STYLES.split(' ').any(|style| style == word);
    let key = words.filter(|word| !word.is_empty() && !is_style(word)).collect::<Vec<_>>().join(" ");
    OTHER_NAMES.iter().find(|(other, _)| *other == key).map_or(key, |(_, usual)| (*usual).to_owned())
}

/// The DfE code for each key. England's councils are known whether they are listed or not, and the allowlist wins.
pub fn codes(allowlist: &Allowlist) -> BTreeMap<String, String> {
    let mut england = Allowlist::default();
    england
        .add_file(&Source::new(Path::new("councils.toml"), ENGLAND.to_owned()))
        .expect("a valid allowlist");
    let mut codes = BTreeMap::new();
    for Site { id, name, kind, la_code, gss_code, .. } in england.sites.iter().chain(&allowlist.sites) {
        let Some(code) = la_code else { continue };
        let own_names = [id, name].into_iter().chain(gss_code).filter(|_| *kind == SiteKind::Council);
        codes.extend(own_names.chain([code]).map(|name| (key(name), code.clone())));
    }
    codes.remove("");
    codes
}
