//! What a web page says besides its text, and the links of pages and documents.

use serde::{Deserialize, Serialize};

/// What the crawl needs to know of a web page besides its text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PageFacts {
    /// The first top-level heading of the main content.
    pub heading: Option<String>,
    pub links: Vec<Link>,
    /// Each `<meta name content>` in order, the name in lower case: `robots`, `description` and so on.
    pub meta: Vec<(String, String)>,
    /// Where `<meta http-equiv="refresh">`, or a script that does nothing else, sends the reader.
    pub refresh: Option<String>,
    /// The address that the page gives as its own, by `rel=canonical`. Absolute, and not checked.
    pub canonical: Option<String>,
    /// The RSS and Atom feeds that it names, other than feeds of comments.
    pub feeds: Vec<String>,
    /// A BCP 47 tag, such as `en-GB`.
    pub language: Option<String>,
    /// As the publisher states it: "Open Government Licence v3.0", "CC BY 4.0".
    pub licence: Option<String>,
    pub unreachable: Vec<Unreachable>,
    /// The HTML has no content of its own, and scripts that would supply it.
    pub is_shell: bool,
    /// A browser would show more: it is a shell, a script fills a list in its content, or it is at a route.
    pub needs_scripts: bool,
    /// The main content is little more than a form that asks for a password.
    pub is_sign_in: bool,
}

/// A link to an `http` or `https` address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// Absolute. It has a fragment only where that is a script's route: `#/plans` or `#!/plans`.
    pub url: String,
    /// What the link is called. For "Download" or "Read more" it includes the heading or row beside it.
    pub text: String,
    pub region: Region,
    /// Its attributes or the words beside it mark it as a file: `download`, `type`, "PDF, 2 MB", `<embed>`.
    pub marked_as_file: bool,
    /// The nearest heading, accordion title or tab above a link in the content.
    pub heading: Option<String>,
    /// It leads to more of a list: "Next", a page's number, "Load more", `rel=next`.
    pub is_pager: bool,
}

/// Something that a visitor can open, and that has no address for a GET request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unreachable {
    /// What it is called, if anything.
    pub text: String,
    pub kind: Barrier,
}

/// Why something is unreachable. Displayed as a phrase that can follow "behind".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
pub enum Barrier {
    #[strum(to_string = "a script that posts a form (a postback)")]
    Postback,
    #[strum(to_string = "a form that is sent by POST")]
    PostForm,
    #[strum(to_string = "a viewer that gives no address for its document")]
    Viewer,
    #[strum(to_string = "a button that only a script can work")]
    Script,
}

/// Where on its page a link stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Region {
    Content,
    Breadcrumb,
    /// A menu of the part of the site that the page is in: a sidebar, "In this section", a pager.
    SectionMenu,
    /// What every page of the site has: header, main menu, footer, banners.
    SiteChrome,
}
