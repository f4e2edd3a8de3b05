//! A site's health and its line of the to-do list, as every page shows them.

use askama::Template;

use super::View;
use super::edits::Origin;
use super::wording::{capitalised, with_links};
use crate::estate::{Remedy, SiteStatus, TodoItem};
use crate::lifecycle::health::Health;
use crate::maintain::edit::SiteEdit;

#[derive(Template)]
#[template(ext = "html", source = r#"<span class="tag {{ self.tone() }}">{{ self::label(*health) }}</span>"#)]
pub struct HealthTag {
    health: Health,
}

impl askama::filters::HtmlSafe for HealthTag {}

impl HealthTag {
    fn tone(&self) -> &'static str {
        match self.health {
            Health::Ok => "good",
            health if health.is_lost() => "bad",
            health if health.needs_a_person() => "warn",
            _ => "plain",
        }
    }
}

pub fn tag(health: impl std::borrow::Borrow<Health>) -> HealthTag {
    HealthTag { health: *health.borrow() }
}

pub fn label(health: Health) -> String {
    if health == Health::Ok { "OK".to_owned() } else { capitalised(health) }
}

/// A cause as a sentence. One that begins with an address or a host keeps its spelling.
pub fn cause(detail: &str) -> String {
    let opens_with_a_word =
        detail.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let words = if opens_with_a_word { capitalised(detail) } else { detail.to_owned() };
    if words.is_empty() || words.ends_with('.') { words } else { words + "." }
}

/// What a button says that makes this change.
pub fn button_label(change: &SiteEdit) -> String {
    match change {
        SiteEdit::AddStart(url) => format!("Start at {url} too"),
        SiteEdit::MoveStart { to, .. } => format!("Start at {to} instead"),
        SiteEdit::AddHost(host) => format!("Take pages from {host}"),
        SiteEdit::AddDocumentHost(host) => format!("Take documents from {host}"),
    }
}

#[derive(Template)]
#[template(path = "console/templates/task.html")]
pub struct TaskLine {
    task: TodoItem,
    age: String,
    /// None where the console may not edit.
    remedy: Option<Remedy>,
    may_edit: bool,
    origin: Origin,
}

impl askama::filters::HtmlSafe for TaskLine {}

impl TaskLine {
    pub fn new(view: &View, task: TodoItem, site: Option<&SiteStatus>, origin: Origin) -> Self {
        let remedy = site.and_then(|site| site.remedy.clone()).filter(|_| view.may_edit);
        Self { age: task.age(view.now), task, remedy, may_edit: view.may_edit, origin }
    }
}
