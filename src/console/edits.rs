//! What the console's forms can change. Each change is made by the code of the command that does the same.

use serde::Deserialize;
use strum::Display;

use super::View;
use super::address::web_address;
use super::health::label;
use super::wording::counted;
use crate::config::{self, HostPattern, Site};
use crate::estate::{self, MuteEnd, Remedy};
use crate::maintain::edit::{self, NewSite, SiteEdit, saved};
use crate::maintain::exclude::{exclude, host_of};
use crate::maintain::suggest::suggestions;
use crate::report::in_full;
use crate::safe_text::one_line;
use crate::store;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    AddSite,
    SetStart,
    AddHost,
    /// A suggestion, or the change that would mend a site.
    Accept,
    Remove,
    Exclude,
    Mute,
    Unmute,
    Retry,
}

/// The page that a form is on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    #[default]
    Edit,
    Overview,
    Site,
    Suggestions,
}

/// The fields of all the forms, as typed, so that a wrong one can be shown again.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    #[serde(rename = "do")]
    pub action: Option<Action>,
    pub origin: Origin,
    pub site: String,
    pub name: String,
    pub kind: String,
    pub job: String,
    pub start: String,
    /// The start URL whose place `start` takes.
    pub replacing: String,
    pub host: String,
    /// Set if `host` is for pages as well as documents.
    pub pages: String,
    /// Which suggestion is accepted, as its command's arguments. They are compared with those on offer, and never parsed.
    pub change: String,
    pub excluded: String,
    pub reason: String,
    pub until: String,
}

/// Why nothing was changed.
pub struct Refused(pub String);

impl From<String> for Refused {
    fn from(why: String) -> Self {
        Self(why)
    }
}

impl From<config::Error> for Refused {
    fn from(fault: config::Error) -> Self {
        Self(format!("{} (in {})", fault.message.trim_end_matches('.'), fault.file.display()))
    }
}

impl From<store::Error> for Refused {
    fn from(fault: store::Error) -> Self {
        Self(in_full(&fault))
    }
}

impl From<super::Error> for Refused {
    fn from(fault: super::Error) -> Self {
        Self(in_full(&fault))
    }
}

type Done = Result<String, Refused>;

impl Fields {
    /// A new site's id is made from its name, unless one is given.
    pub fn site_id(&self) -> String {
        if self.action != Some(Action::AddSite) || !self.site.trim().is_empty() {
            return self.site.trim().to_owned();
        }
        let name = self.name.to_ascii_lowercase().replace(['\'', '’'], "");
        let words =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-")
    }
}

/// Says what was done.
pub fn perform(view: &View, action: Action, fields: &Fields) -> Done {
    let id = fields.site_id();
    let site = || view.allowlist.named(&id);
    match action {
        Action::AddSite => add_site(view, fields),
        Action::SetStart => set_start(view, site()?, fields),
        Action::AddHost => add_host(view, site()?, fields),
        Action::Accept => accept(view, site()?, &fields.change),
        Action::Remove => remove(view, site()?),
        Action::Exclude => {
            let reason = Some(one_line(&fields.reason)).filter(|reason| !reason.is_empty());
            let done = exclude(view.config, host_of(&fields.excluded)?, reason, view.now);
            Ok(done.map_err(|fault| in_full(&fault))?)
        }
        Action::Mute => mute(view, site()?, fields.until.trim()),
        Action::Unmute => {
            view.store.save_mute(&site()?.id, None)?;
            Ok(format!("{} is no longer muted.", site()?.name))
        }
        Action::Retry => Ok(match estate::retry(&view.store, site()?, view.now)? {
            0 => format!("We hold nothing back at {}. The next crawl tries it as usual.", site()?.name),
            holds => format!(
                "Lifted {} at {}. The next crawl asks again.",
                counted(holds as u64, "hold"),
                site()?.name
            ),
        }),
    }
}

fn add_site(view: &View, fields: &Fields) -> Done {
    let (id, name) = (fields.site_id(), one_line(&fields.name));
    if name.is_empty() {
        return Err(Refused("give the site a name.".into()));
    }
    if let Some(other) = view.allowlist.site(&id) {
        return Err(
            format!("{} has the id `{}` already. Give this site another.", other.name, other.id).into()
        );
    }
    let kind = fields.kind.parse().map_err(|_| "choose a kind of site from the list.".to_owned())?;
    let job = if fields.job.is_empty() { Ok(Default::default()) } else { fields.job.parse() };
    let job = job.map_err(|_| "choose a job from the list.".to_owned())?;
    let start = vec![web_address(&fields.start)?];
    let (hosts, document_hosts, facts) = Default::default();
    let site = NewSite { id, name, kind, job, start, hosts, document_hosts, facts };
    let files = edit::add_site(&view.config.allowlist, &site)?;
    Ok(format!("Added {}. The next crawl will visit it.{}", site.name, saved(&files, ' ')))
}

fn set_start(view: &View, site: &Site, fields: &Fields) -> Done {
    let to = web_address(&fields.start)?;
    if site.start.contains(&to) {
        return Err(format!("{} starts at {to} already.", site.name).into());
    }
    let change = match fields.replacing.trim() {
        "" => SiteEdit::AddStart(to),
        from => SiteEdit::MoveStart { from: web_address(from)?, to },
    };
    make(view, site, change)
}

/// People paste a whole address where a host is asked for.
fn add_host(view: &View, site: &Site, fields: &Fields) -> Done {
    let of_address = |fault| match fields.host.contains('/') {
        true => web_address(&fields.host).map(|url| HostPattern::of(&url)),
        false => Err(fault),
    };
    let host = fields.host.parse().or_else(of_address)?;
    make(
        view,
        site,
        if fields.pages.is_empty() { SiteEdit::AddDocumentHost(host) } else { SiteEdit::AddHost(host) },
    )
}

fn accept(view: &View, site: &Site, named: &str) -> Done {
    let offered =
        suggestions(&view.allowlist, &view.store)?.into_iter().filter(|offer| offer.site.id == site.id);
    let remedy = match view.estate()?.site(&site.id).and_then(|status| status.remedy.clone()) {
        Some(Remedy::Edit(change)) => Some(change),
        _ => None,
    };
    let change =
        offered.map(|offer| offer.change).chain(remedy).find(|change| change.arguments(&site.id) == named);
    make(
        view,
        site,
        change.ok_or_else(|| "that is no longer suggested. It may have been done already.".to_owned())?,
    )
}

fn make(view: &View, site: &Site, change: SiteEdit) -> Done {
    let files = edit::change_site(&view.config.allowlist, &site.id, std::slice::from_ref(&change))?;
    let now_does = match change {
        SiteEdit::AddStart(url) => format!("also starts at {url}"),
        SiteEdit::MoveStart { from, to } => format!("starts at {to}, in place of {from}"),
        SiteEdit::AddHost(host) => format!("takes pages from {host}"),
        SiteEdit::AddDocumentHost(host) => format!("takes documents from {host}"),
    };
    Ok(format!(
        "{} now {now_does}. Its health stays as it is until the next crawl.{}",
        site.name,
        saved(&files, ' ')
    ))
}

fn remove(view: &View, site: &Site) -> Done {
    let files = edit::remove_site(&view.config.allowlist, &site.id)?;
    let starts: Vec<_> = site.start.iter().map(ToString::to_string).collect();
    let (name, id, starts) = (&site.name, &site.id, starts.join(" and "));
    Ok(format!(
        "Removed {name} (`{id}`), which started at {starts}. No later run will visit it.{}",
        saved(&files, ' ')
    ))
}

fn mute(view: &View, site: &Site, until: &str) -> Done {
    let until = (!until.is_empty()).then(|| MuteEnd::parse(until, view.config, view.now)).transpose()?;
    let health = estate::mute(&view.store, &view.estate()?, &site.id, until)?;
    if !health.needs_a_person() {
        return Err(
            format!("{} is not on the to-do list: its health is {}.", site.name, label(health)).into()
        );
    }
    let limit = until.map(|until| format!("{until}, or until ")).unwrap_or_default();
    Ok(format!("Muted {}. It is off the to-do list until {limit}its health changes.", site.name))
}
