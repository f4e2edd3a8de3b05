//! The forms that add a site or change one, and the answer to every form that edits.
//!
//! Only a POST changes anything, and the guard takes those only from our own pages.

use std::sync::{Arc, Mutex, PoisonError};

use askama::Template;
use axum::Form;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::response::Response;
use serde::Deserialize;
use strum::{IntoEnumIterator, VariantNames};

use super::edits::{self, Action, Fields, Origin, Refused};
use super::health::cause;
use super::wording::with_links;
use super::{Answer, Console, Error, Page, Result, Tab, View, overview, site, sites, suggestions};
use crate::config::{Job, Site, SiteKind, host_name};
use crate::estate::SiteStatus;

/// An edit reads a file and writes it back, so two at once could lose one.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
pub struct Query {
    site: Option<String>,
}

#[derive(Template)]
#[template(path = "console/templates/add_site.html")]
struct AddSite<'a> {
    typed: &'a Fields,
}

#[derive(Template)]
#[template(path = "console/templates/edit_site.html")]
struct EditSite<'a> {
    site: &'a Site,
    status: &'a SiteStatus,
    typed: &'a Fields,
}

impl EditSite<'_> {
    fn host_to_exclude(&self) -> &str {
        let own = self.site.start.first().map_or("", host_name);
        if self.typed.excluded.is_empty() { own } else { &self.typed.excluded }
    }
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    if !view.may_edit {
        return Err(Error::ReadOnly);
    }
    forms(view, query.site.as_deref(), &Fields::default())
}

/// The forms for one site, or else the one that adds a site.
fn forms(view: &View, id: Option<&str>, typed: &Fields) -> Result<Page> {
    let Some(id) = id else { return Page::new(Tab::Sites, "Add a site", &AddSite { typed }) };
    let ((id, name), estate) = (view.site(id)?, view.estate()?);
    match view.allowlist.site(&id).zip(estate.site(&id)) {
        Some((site, status)) => {
            Page::new(Tab::Sites, format!("Edit {name}"), &EditSite { site, status, typed })
        }
        None => site::show(view, site::Query::of(&id)),
    }
}

pub async fn submit(
    State(console): State<Arc<Console>>,
    form: Result<Form<Fields>, FormRejection>,
) -> Result<Response> {
    if !console.options.may_edit {
        return Err(Error::ReadOnly);
    }
    let Form(fields) = form.map_err(|_| Error::BadForm)?;
    let action = fields.action.ok_or(Error::BadForm)?;
    let work = move || {
        let outcome = {
            let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
            edits::perform(&console.view()?.0, action, &fields).map_err(|Refused(why)| cause(&why))
        };
        let (view, fault) = console.view()?;
        page_after(&view, action, &fields, outcome.is_ok())?.after(outcome).respond(fault)
    };
    tokio::task::spawn_blocking(work).await?
}

/// A form that was refused comes back as it was typed.
fn page_after(view: &View, action: Action, fields: &Fields, is_done: bool) -> Result<Page> {
    let id = fields.site_id();
    match fields.origin {
        Origin::Overview => overview::show(view, Default::default()),
        Origin::Suggestions => suggestions::show(view, Default::default()),
        _ if action == Action::AddSite && !is_done => forms(view, None, fields),
        _ if view.allowlist.site(&id).is_none() => sites::show(view, Default::default()),
        Origin::Edit if !is_done => forms(view, Some(&id), fields),
        Origin::Edit | Origin::Site => site::show(view, site::Query::of(&id)),
    }
}
