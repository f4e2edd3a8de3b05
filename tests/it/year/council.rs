//! One made-up council: what it publishes, what befalls it, and how it answers.

use std::collections::BTreeMap;

use fastrand::Rng;
use gleaner::practice::{Manner, Prose, Reply, link, page, pdf};

/// Enough for the start page to be guidance, and not only a menu.
const WELCOME: &str = "Here is the help that children with special educational needs can have in our area, and how to ask for it.";

/// A page or a document. Its text names it and its revision, so that any row can be traced to it.
pub struct Item {
    pub name: String,
    pub is_document: bool,
    pub path: String,
    pub old_paths: Vec<String>,
    pub revision: u32,
    pub latest_revision: u32,
    pub presence: Presence,
    pub was_removed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Published,
    /// It still answers, and nothing links to it.
    Unlinked,
    Removed {
        status: u16,
        is_linked: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outage {
    Status(u16),
    RobotsError,
    Resets,
    Notice,
    ToMaintenance(u16),
    ToUnlistedHost,
    Takeover,
    /// Pages are well, and each document gives an error labelled as a PDF.
    BrokenFiles,
}

const OUTAGES: [Outage; 11] = [
    Outage::Status(503),
    Outage::Status(404),
    Outage::Status(403),
    Outage::RobotsError,
    Outage::Resets,
    Outage::Notice,
    Outage::ToMaintenance(301),
    Outage::ToMaintenance(302),
    Outage::ToUnlistedHost,
    Outage::Takeover,
    Outage::BrokenFiles,
];

pub struct Council {
    pub id: String,
    pub origin: String,
    pub items: Vec<Item>,
    pub section: String,
    /// The section that the allowlist gives.
    pub listed: String,
    pub redirects: BTreeMap<String, String>,
    pub has_catch_all: bool,
    /// Each with the days that it has left.
    pub outage: Option<(Outage, u32)>,
    pub days_excluded: u32,
    pub excluded_path: Option<(String, u32)>,
    has_sitemap: bool,
    has_validators: bool,
    random: Rng,
    /// For what varies from one request to the next.
    noise: Rng,
    names: Prose,
    /// Counts the addresses made so far, so that each is new.
    serial: u32,
}

impl Council {
    pub fn new(number: u8, origin: String, mut random: Rng) -> Self {
        let mut council = Self {
            id: format!("council-{number}"),
            origin,
            items: Vec::new(),
            section: "/send/".to_owned(),
            listed: "/send/".to_owned(),
            redirects: BTreeMap::new(),
            has_catch_all: false,
            outage: None,
            days_excluded: 0,
            excluded_path: None,
            has_sitemap: number == 0,
            has_validators: number != 1,
            noise: random.fork(),
            names: Prose::new(random.u64(..)),
            random,
            serial: 0,
        };
        (0..6 + 4 * number).for_each(|place| council.add(place % 4 == 3));
        council
    }

    pub fn entry(&self) -> String {
        let exclude = self.excluded_path.iter().map(|(path, _)| format!("exclude = [\"{path}\"]"));
        crate::harness::site(
            &self.id,
            &format!("{}{}", self.origin, self.listed),
            &exclude.collect::<String>(),
        )
    }

    pub fn exclusion(&self) -> String {
        let host = url::Url::parse(&self.origin).unwrap().host().unwrap().to_string();
        format!("[[excluded]]\nhost = \"{host}\"\nreason = \"It asked\"\n")
            .repeat(usize::from(self.days_excluded > 0))
    }

    fn new_path(&mut self, is_document: bool) -> String {
        self.serial += 1;
        let name = format!("{}-{}", self.names.place().to_lowercase(), self.serial);
        if is_document { format!("/files/{name}.pdf") } else { format!("{}{name}/", self.section) }
    }

    fn add(&mut self, is_document: bool) {
        let (path, name) = (
            self.new_path(is_document),
            format!("{}{}", self.names.place(), self.names.place().to_lowercase()),
        );
        let presence = Presence::Published;
        self.items.push(Item {
            name,
            is_document,
            path,
            old_paths: Vec::new(),
            revision: 1,
            latest_revision: 1,
            presence,
            was_removed: false,
        });
    }

    fn relocate(&mut self, place: usize, to: String, is_redirected: bool) {
        let item = &mut self.items[place];
        let from = std::mem::replace(&mut item.path, to.clone());
        item.old_paths.retain(|old| *old != to);
        item.old_paths.push(from.clone());
        self.redirect(from, to, is_redirected);
    }

    fn redirect(&mut self, from: String, to: String, is_redirected: bool) {
        self.redirects.remove(&to);
        self.redirects.retain(|_, target| is_redirected || *target != from);
        self.redirects
            .values_mut()
            .filter(|target| **target == from)
            .for_each(|target| target.clone_from(&to));
        self.redirects.extend(is_redirected.then_some((from, to)));
    }

    /// Says what happened.
    pub fn pass_a_day(&mut self) -> Vec<String> {
        let mut events = Vec::new();
        self.days_excluded = self.days_excluded.saturating_sub(1);
        self.excluded_path =
            self.excluded_path.take().filter(|(_, days)| *days > 1).map(|(path, days)| (path, days - 1));
        self.outage = self.outage.filter(|(_, days)| *days > 1).map(|(outage, days)| (outage, days - 1));
        if self.listed != self.section && self.random.u32(..8) == 0 {
            self.listed = self.section.clone();
            events.push("the allowlist is given the new start URL".to_owned());
        }
        events.extend(self.change_an_item());
        let days = if self.random.u32(..10) == 0 { 35 } else { self.random.u32(1..9) };
        match self.random.u32(..400) {
            0..10 if self.outage.is_none() => {
                self.outage = Some((OUTAGES[self.random.usize(..OUTAGES.len())], days));
                events.push(format!("{:?}", self.outage));
            }
            10..12 => {
                self.days_excluded = days;
                events.push(format!("excluded for {days} days"));
            }
            12..14 if self.excluded_path.is_none() => {
                self.excluded_path =
                    Some((self.items[self.random.usize(..self.items.len())].path.clone(), days));
                events.push(format!("the allowlist excludes {:?}", self.excluded_path));
            }
            14..18 => {
                self.items.iter_mut().for_each(Item::edit);
                events.push("everything is edited".to_owned());
            }
            18..20 => events.push(self.redesign()),
            _ => {}
        }
        events
    }

    fn change_an_item(&mut self) -> Option<String> {
        let (place, roll, coin) =
            (self.random.usize(..self.items.len()), self.random.u32(..100), self.random.bool());
        let published = self
            .items
            .iter()
            .filter(|item| item.presence == Presence::Published && !item.is_document)
            .count();
        let item = &mut self.items[place];
        let what = match (roll, item.presence) {
            (0..25, Presence::Published) => {
                item.edit();
                format!("is edited to revision {}", item.revision)
            }
            (25..28, Presence::Published) if item.revision > 1 => {
                item.revision -= 1;
                format!("goes back to revision {}", item.revision)
            }
            (28..34, Presence::Published) if published > 4 => {
                item.presence = match roll {
                    28 => Presence::Unlinked,
                    29 | 30 => Presence::Removed { status: 410, is_linked: coin },
                    _ => Presence::Removed { status: 404, is_linked: coin },
                };
                format!("is {:?}", item.presence)
            }
            (0..20, Presence::Unlinked | Presence::Removed { .. }) => {
                (item.presence, item.was_removed) = (Presence::Published, true);
                "returns".to_owned()
            }
            (34..41, Presence::Published) => {
                let is_near =
                    |old: &&String| roll > 38 && (item.is_document || old.starts_with(&self.section));
                let (back, is_document) = (item.old_paths.last().filter(is_near).cloned(), item.is_document);
                let to = back.unwrap_or_else(|| self.new_path(is_document));
                self.relocate(place, to, coin);
                format!("is the new address of {:?}; redirected: {coin}", self.items[place].old_paths.last())
            }
            (41..44, _) if self.items.len() < 20 => {
                self.add(roll == 41);
                return self.items.last().map(|item| format!("{} is added", item.path));
            }
            _ => return None,
        };
        Some(format!("{} {what}", self.items[place].path))
    }

    fn redesign(&mut self) -> String {
        let is_redirected = self.random.bool();
        self.serial += 1;
        let old = std::mem::replace(&mut self.section, format!("/local-offer-{}/", self.serial));
        self.has_catch_all = self.random.u32(..3) == 0;
        self.redirect(old, self.section.clone(), is_redirected);
        for place in 0..self.items.len() {
            if !self.items[place].is_document {
                let to = self.new_path(false);
                self.relocate(place, to, is_redirected);
            }
        }
        format!(
            "redesigned at {}; redirected: {is_redirected}; catch-all: {}",
            self.section, self.has_catch_all
        )
    }

    pub fn answer(&mut self, path: &str) -> Reply {
        let reference = self.noise.u32(..);
        let notice = || {
            Reply::page(
                "Back soon",
                &format!("<p>We are moving our servers. Quote {reference} if you ring.</p>"),
            )
        };
        match self.outage.map(|(outage, _)| outage) {
            Some(Outage::Resets) => Reply::status(200).in_manner(Manner::Resets),
            Some(Outage::RobotsError) if path == "/robots.txt" => Reply::status(500),
            _ if path == "/robots.txt" => Reply::text(""),
            Some(Outage::Status(status)) => Reply::status(status),
            Some(Outage::Notice) => notice(),
            Some(Outage::ToMaintenance(_)) if path == "/back-soon.html" => notice(),
            Some(Outage::ToMaintenance(status)) => Reply::redirect(status, "/back-soon.html"),
            Some(Outage::ToUnlistedHost) => Reply::redirect(301, &format!("https://elsewhere.example{path}")),
            Some(Outage::Takeover) => {
                Reply::page("Win big tonight", &Prose::new(reference.into()).paragraphs(4))
            }
            Some(Outage::BrokenFiles) if path.ends_with(".pdf") => {
                Reply::new(200, "application/pdf", "{\"error\": 1}")
            }
            _ if self.has_validators => self.published_at(path).tagged(),
            _ => self.published_at(path),
        }
    }

    fn published_at(&self, path: &str) -> Reply {
        let linked = || self.items.iter().filter(|item| item.is_linked());
        if let Some(to) = self.redirects.get(path) {
            return Reply::redirect(301, to);
        }
        match self.items.iter().find(|item| item.path == path) {
            Some(Item { presence: Presence::Removed { status, .. }, .. }) => Reply::status(*status),
            Some(item) => item.reply(),
            None if path == self.section => {
                let links: String = linked().map(|item| link(&item.path, &item.name)).collect();
                Reply::html(page("SEND Local Offer", &format!("<p>{WELCOME}</p>{links}")))
            }
            None if path == "/" => Reply::html(page(
                "Welcome",
                &(link("/bins", "Bins") + &link(&self.section, "SEND Local Offer")),
            )),
            None if path == "/sitemap.xml" && self.has_sitemap => {
                let entries =
                    linked().map(|item| format!("<url><loc>{}{}</loc></url>", self.origin, item.path));
                Reply::new(
                    200,
                    "application/xml",
                    format!("<urlset>{}</urlset>", entries.collect::<String>()),
                )
            }
            None if self.has_catch_all => {
                Reply::html(page("Our website has a new look", "<p>Try the search box.</p>"))
            }
            None => Reply::status(404),
        }
    }
}

impl Item {
    fn edit(&mut self) {
        self.latest_revision += 1;
        self.revision = self.latest_revision;
    }

    pub fn is_linked(&self) -> bool {
        matches!(self.presence, Presence::Published | Presence::Removed { is_linked: true, .. })
    }

    fn reply(&self) -> Reply {
        let mut prose = Prose::new(
            self.name.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into())),
        );
        let title = format!("SEND help in {}", self.name);
        let text = format!("This is revision {} for disabled children. {}.", self.revision, prose.words(50));
        match self.is_document {
            true => Reply::new(200, "application/pdf", pdf(&title, &[&text])),
            false => Reply::html(page(&title, &format!("<p>{text}</p>"))),
        }
    }
}
