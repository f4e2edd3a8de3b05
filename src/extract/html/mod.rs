//! Web pages: the main content as Markdown, every link with its place, and what the page says of itself.
//!
//! A page is parsed once and flattened into an [`Outline`]. [`Layout`] gives each node a region,
//! and the text, the links and the facts are read from those two.

mod address;
pub mod boilerplate;
mod compose;
mod css;
mod furniture;
mod head;
mod labels;
mod layout;
mod licence;
mod links;
mod names;
pub(super) mod needs;
mod outline;
mod pager;
mod panels;
mod parse;
mod purpose;
mod render;
mod scripts;
mod sections;
mod sight;
mod strays;
mod table;
mod tabs;
mod targets;
mod tree;
mod trim;
mod unreachable;
mod widgets;
mod wrappers;
pub(super) mod writer;

use url::Url;

pub use head::{Head, refresh_target};
pub use layout::Layout;
pub use outline::{Node, Outline};
pub use parse::{TooComplex, parse};
pub use tree::Tree;
pub use trim::Block;
pub(super) use trim::phrases::TEASERS;
pub use wrappers::{unwrapped, viewed_document};

use super::{PageFacts, Reading, Style, TextStatus};

/// Reads the page that `url` answered with.
pub fn read(bytes: &[u8], url: &Url, content_type: Option<&str>, style: Style) -> Reading {
    parse(bytes, content_type)
        .and_then(|tree| Ok(Page::of(&tree, url)?.reading(url, style)))
        .unwrap_or_else(|refusal| Reading::failed(TextStatus::Unreadable, refusal.to_string()))
}

/// A parsed page, with its parts told apart.
pub struct Page<'a> {
    pub outline: Outline<'a>,
    pub head: Head,
    pub layout: Layout,
}

impl<'a> Page<'a> {
    pub fn of(tree: &'a Tree, url: &Url) -> Result<Self, TooComplex> {
        let outline = Outline::of(tree)?;
        let head = Head::of(&outline, url);
        let layout = Layout::of(&outline, &head);
        Ok(Self { outline, head, layout })
    }

    pub fn text(&self, style: Style) -> String {
        render::render(self, style)
    }

    pub fn links(&self) -> Vec<super::Link> {
        links::links(self)
    }

    /// What the model of content is trained on: each block that it would judge, after whether it is protected.
    pub fn measured_blocks(&self) -> Vec<(bool, Block)> {
        Layout::measured_blocks(&self.outline, &self.head)
    }

    /// The page's own top-level heading.
    pub fn heading(&self) -> Option<String> {
        self.layout.heading(&self.outline).map(|heading| heading.excerpt(head::LONGEST_TITLE))
    }

    fn reading(self, url: &Url, style: Style) -> Reading {
        let (text, links, heading) = (self.text(style), self.links(), self.heading());
        let (is_shell, is_sign_in) = (purpose::is_shell(&self), purpose::is_sign_in(&self));
        let blank = match (text.is_empty(), is_shell) {
            (false, _) => Reading { status: TextStatus::Ok, ..Reading::default() },
            (true, true) => {
                Reading::failed(TextStatus::NoTextLayer, "the page has no text until its scripts run")
            }
            (true, false) => {
                Reading::failed(TextStatus::NoTextLayer, "the page has no text outside its menus")
            }
        };
        let title = self.head.own_title(heading.as_deref());
        let (created, modified) = self.head.dates();
        let needs_scripts = is_shell || purpose::is_unfinished(&self, url);
        let (licence, unreachable) = (licence::licence(&self), unreachable::unreachable(&self));
        let Head { meta, refresh, canonical, feeds, language, .. } = self.head;
        let canonical = canonical.map(String::from);
        let page = Some(PageFacts {
            heading,
            links,
            meta,
            refresh,
            canonical,
            feeds,
            language,
            licence,
            unreachable,
            is_shell,
            needs_scripts,
            is_sign_in,
        });
        Reading { title, text, created, modified, page, ..blank }
    }
}
