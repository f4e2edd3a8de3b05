//! Which of the register's schools to add to the allowlist, and why the rest are left out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use strum::Display;
use url::Url;

use super::draft::Draft;
use super::edit::{Facts, NewSite};
use super::register::{AUTHORITY, School, TYPE, letters_of, whole_number};
use super::start_key;
use crate::conduct::address;
use crate::config::{Allowlist, Error, HostPattern, Job, Site, SiteKind, WebAddress, host_name};

#[derive(Clone, Debug, Default)]
pub struct SchoolFilter {
    /// DfE codes or names. None means all.
    pub authorities: Vec<String>,
    /// Words of a type's name, such as "special". None means all.
    pub types: Vec<String>,
    /// Listed for every school taken.
    pub document_hosts: Vec<HostPattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Reason {
    #[strum(to_string = "in another authority")]
    OtherAuthority,
    #[strum(to_string = "of another type")]
    OtherType,
    #[strum(to_string = "not open")]
    NotOpen,
    #[strum(to_string = "already listed")]
    AlreadyListed,
    #[strum(to_string = "no website")]
    NoWebsite,
    #[strum(to_string = "website is not a public web address")]
    BadWebsite,
    #[strum(to_string = "website is listed for another site")]
    SharedWebsite,
    #[strum(to_string = "website is on an excluded host")]
    Excluded,
    #[strum(to_string = "listed, but the register has another website")]
    WebsiteChanged,
    #[strum(to_string = "listed, but no longer open")]
    ClosedSince,
    #[strum(to_string = "row has no URN or status, or does not fit the headings")]
    BadRow,
}

impl Reason {
    /// Whether a maintainer may want to do something about each such school.
    pub fn needs_a_look(self) -> bool {
        self >= Self::NoWebsite
    }
}

#[derive(Debug, Default)]
pub struct Import<'a> {
    pub added: Vec<NewSite>,
    /// Schools that are listed already, by id, with the facts that each lacks.
    pub filled_in: BTreeMap<&'a str, (&'a Site, Facts)>,
    pub skipped: BTreeMap<Reason, Vec<&'a School>>,
}

impl<'a> Import<'a> {
    /// Fails if a filter matches no school at all, as that is a slip in typing it.
    pub fn of(
        register: &'a [School],
        filter: &SchoolFilter,
        allowlist: &'a Allowlist,
    ) -> Result<Self, String> {
        let unmatched = |wanted: &[String], matches: fn(&School, &str) -> bool, columns: [&str; 2]| {
            let wanted =
                wanted.iter().find(|wanted| !register.iter().any(|school| matches(school, wanted)))?;
            Some(format!("no school has `{wanted}` under `{}` or `{}`.", columns[0], columns[1]))
        };
        let slip = unmatched(&filter.authorities, is_in_authority, AUTHORITY);
        if let Some(slip) = slip.or_else(|| unmatched(&filter.types, is_of_type, TYPE)) {
            return Err(slip);
        }
        let harvested = allowlist.sites.iter().filter(|site| site.job == Job::Harvest);
        let mut taken: HashSet<_> = harvested.flat_map(|site| &site.start).map(start_key).collect();
        let mut import = Self::default();
        let mut urns = HashSet::new();
        let index = Index::of(allowlist, register);
        for school in register {
            let listed = index.entry_for(school);
            let site = filter.admits(school).and_then(|urn| {
                let mut facts = index.facts(school, urn);
                if let Some(site) = listed {
                    facts.retain(|(key, _)| lacks(site, key));
                    import.filled_in.extend((!facts.is_empty()).then_some((site.id.as_str(), (site, facts))));
                    return Err(reason_for_listed(school, site));
                }
                let site = site_for(school, urn, facts, filter, allowlist)?;
                if !urns.insert(school.urn) {
                    Err(Reason::AlreadyListed)
                } else if !taken.insert(start_key(&site.start[0])) {
                    Err(Reason::SharedWebsite)
                } else {
                    Ok(site)
                }
            });
            match site {
                Ok(site) => import.added.push(site),
                Err(reason) => import.skipped.entry(reason).or_default().push(school),
            }
        }
        Ok(import)
    }

    /// Writes it to the allowlist at `path`, and gives the files that changed.
    pub fn save(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut draft = Draft::of(path);
        draft.edit_sites(self.filled_in.values().map(|(site, _)| *site), |id, table| {
            self.filled_in[id].1.iter().for_each(|(key, text)| table[key] = toml_edit::value(text));
        })?;
        self.added.iter().try_for_each(|site| draft.add_site(site))?;
        draft.save()
    }
}

impl SchoolFilter {
    /// The school's URN, if it is one that was asked for.
    fn admits(&self, school: &School) -> Result<u32, Reason> {
        let passes = |wanted: &[String], matches: fn(&School, &str) -> bool| {
            wanted.is_empty() || wanted.iter().any(|wanted| matches(school, wanted))
        };
        match school.urn.ok_or(Reason::BadRow)? {
            _ if !passes(&self.authorities, is_in_authority) => Err(Reason::OtherAuthority),
            _ if !passes(&self.types, is_of_type) => Err(Reason::OtherType),
            urn => Ok(urn),
        }
    }
}

/// The allowlist, by the keys on which the register joins it.
struct Index<'a> {
    allowlist: &'a Allowlist,
    by_urn: HashMap<u32, &'a Site>,
    councils: HashMap<&'a str, &'a Site>,
}

impl<'a> Index<'a> {
    fn of(allowlist: &'a Allowlist, register: &[School]) -> Self {
        let mut on_website: HashMap<String, HashSet<u32>> = HashMap::new();
        for school in register.iter().filter(|school| is_open(school)) {
            if let Some(start) = website(&school.website) {
                on_website.entry(start_key(&start)).or_default().extend(school.urn);
            }
        }
        // A school that was listed by hand is known by its website, unless schools share that.
        let by_website = |site: &Site| {
            let urns = site.start.iter().find_map(|start| on_website.get(&start_key(start)))?;
            urns.iter().next().copied().filter(|_| urns.len() == 1)
        };
        let urn_of = |site: &Site| match site
            .urn
            .as_deref()
            .or(site.id.strip_prefix("school-"))
            .and_then(whole_number)
        {
            None if site.job == Job::Harvest => by_website(site),
            urn => urn,
        };
        let of_kind = |kind| allowlist.sites.iter().filter(move |site| site.kind == kind);
        Self {
            allowlist,
            by_urn: of_kind(SiteKind::School).filter_map(|site| Some((urn_of(site)?, site))).collect(),
            councils: of_kind(SiteKind::Council)
                .filter_map(|site| Some((site.la_code.as_deref()?, site)))
                .collect(),
        }
    }

    fn entry_for(&self, school: &School) -> Option<&'a Site> {
        let urn = school.urn?;
        self.allowlist.site(&id_for(urn)).or_else(|| self.by_urn.get(&urn).copied())
    }

    /// The GSS code comes from the school's council, as the register's may be out of date.
    fn facts(&self, school: &School, urn: u32) -> Facts {
        // The register writes 000 for a school that is in no authority.
        let la_code =
            whole_number(&school.authority[0]).filter(|code| *code > 0).map(|code| code.to_string());
        let council = la_code.as_deref().and_then(|code| self.councils.get(code));
        let facts = [
            ("urn", Some(urn.to_string())),
            ("school_type", Some(school.types[0].clone()).filter(|name| !name.is_empty())),
            ("la_code", la_code),
            ("gss_code", council.and_then(|council| council.gss_code.clone())),
            ("region", council.and_then(|council| council.region.clone())),
        ];
        facts.into_iter().filter_map(|(key, text)| Some((key, text?))).collect()
    }
}

fn lacks(site: &Site, key: &str) -> bool {
    let Site { urn, school_type, la_code, gss_code, region, .. } = site;
    let own = [
        ("urn", urn),
        ("school_type", school_type),
        ("la_code", la_code),
        ("gss_code", gss_code),
        ("region", region),
    ];
    own.iter().any(|(name, text)| *name == key && text.is_none())
}

fn id_for(urn: u32) -> String {
    format!("school-{urn}")
}

/// "Open, but proposed to close" is open; "Proposed to open" is not.
fn is_open(school: &School) -> bool {
    letters_of(&school.status).starts_with("open")
}

/// Why a school that is listed already is skipped.
fn reason_for_listed(school: &School, listed: &Site) -> Reason {
    match website(&school.website) {
        _ if !is_open(school) => Reason::ClosedSince,
        Some(new) if listed.start.iter().all(|old| start_key(old) != start_key(&new)) => {
            Reason::WebsiteChanged
        }
        _ => Reason::AlreadyListed,
    }
}

fn site_for(
    school: &School,
    urn: u32,
    facts: Facts,
    filter: &SchoolFilter,
    allowlist: &Allowlist,
) -> Result<NewSite, Reason> {
    let start = match website(&school.website) {
        _ if !is_open(school) => Err(Reason::NotOpen),
        _ if school.website.is_empty() => Err(Reason::NoWebsite),
        Some(start) if allowlist.exclusions.covering(host_name(&start)).is_some() => Err(Reason::Excluded),
        start => start.ok_or(Reason::BadWebsite),
    }?;
    Ok(NewSite {
        id: id_for(urn),
        name: if school.name.is_empty() { format!("School {urn}") } else { school.name.clone() },
        kind: SiteKind::School,
        job: Job::Harvest,
        start: vec![start],
        hosts: Vec::new(),
        document_hosts: filter.document_hosts.clone(),
        facts,
    })
}

fn is_in_authority(school: &School, wanted: &str) -> bool {
    let [code, name] = &school.authority;
    // The register writes "Bristol, City of".
    let names = [name.as_str(), name.split(',').next().unwrap_or_default()];
    whole_number(wanted).is_some_and(|wanted| whole_number(code) == Some(wanted))
        || names.iter().any(|name| letters_of(name) == letters_of(wanted))
}

fn is_of_type(school: &School, wanted: &str) -> bool {
    school.types.iter().any(|name| letters_of(name).contains(&letters_of(wanted)))
}

/// The first address in a cell that a school's office typed, often with no scheme or a mangled one.
fn website(cell: &str) -> Option<Url> {
    let typed = cell.split([' ', ';']).find(|word| word.contains('.'))?.trim_end_matches([',', '.']);
    let (mut scheme, mut rest) = ("https", typed);
    while let Some((word, after)) = rest.split_once([':', '/'])
        && let Some(known) = ["http", "https"].into_iter().find(|known| word.eq_ignore_ascii_case(known))
    {
        (scheme, rest) = (known, after.trim_start_matches([':', '/']));
    }
    let WebAddress(mut url) = format!("{scheme}://{rest}").parse().ok()?;
    url.set_fragment(None);
    // Spelling a private address in the allowlist permits it, so outside data may give only names.
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let is_name = host_name(&url).contains('.') && host_name(&url).split('.').all(is_label);
    (is_name && address::spelt_in(&url).is_none()).then_some(url)
}
