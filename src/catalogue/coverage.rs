//! How much each council's harvest holds on each topic.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::{EnumCount, IntoEnumIterator};

use super::topic::{Topic, Topics};
use crate::config::{Allowlist, Job, Site, SiteKind};

/// A harvest is small if the median council's is over this many times its size.
const SMALL_RATIO: u64 = 5;

#[derive(Serialize)]
pub struct Coverage<'a> {
    pub site: &'a str,
    pub site_name: &'a str,
    /// Its live pages and documents, on any topic or none.
    pub held: u64,
    pub is_small: bool,
    pub topics: BTreeMap<Topic, u64>,
    pub missing: Vec<Topic>,
}

impl<'a> Coverage<'a> {
    /// Of each harvested council, or of the one site named. `tally` counts a site's texts by their topics.
    pub fn of_councils<E>(
        allowlist: &'a Allowlist,
        only: Option<&str>,
        tally: impl Fn(&str) -> Result<Vec<(Topics, u64)>, E>,
    ) -> Result<Vec<Self>, E> {
        let is_council = |site: &Site| site.kind == SiteKind::Council && site.job == Job::Harvest;
        let mut all = Vec::new();
        for site in allowlist.sites.iter().filter(|site| is_council(site) || only == Some(&site.id)) {
            all.push((is_council(site), Self::of(site, &tally(&site.id)?)));
        }
        let councils = all.iter().filter(|(is_council, own)| *is_council && own.held > 0);
        let mut sizes: Vec<u64> = councils.map(|(_, own)| own.held).collect();
        sizes.sort_unstable();
        let least = (sizes.get(sizes.len() / 2).unwrap_or(&0) / SMALL_RATIO).max(Topic::COUNT as u64);
        let judged =
            all.into_iter().map(|(is_council, own)| Self { is_small: is_council && own.held < least, ..own });
        Ok(judged.filter(|own| only.is_none_or(|id| id == own.site)).collect())
    }

    fn of(site: &'a Site, tally: &[(Topics, u64)]) -> Self {
        let count =
            |topic| tally.iter().filter(|(topics, _)| topics.contains(topic)).map(|(_, count)| count).sum();
        let topics: BTreeMap<Topic, u64> = Topic::iter().map(|topic| (topic, count(topic))).collect();
        Self {
            site: &site.id,
            site_name: &site.name,
            held: tally.iter().map(|(_, count)| count).sum(),
            is_small: false,
            missing: Topic::iter().filter(|topic| topics[topic] == 0).collect(),
            topics,
        }
    }
}
