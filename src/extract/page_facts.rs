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
    /// Where `<meta http-equiv="refresh">` sends the reader.
    pub refresh: Option<String>,
    /// The HTML has no content of its own, and scripts that would supply it.
    pub is_shell: bool,
    /// The main content is little more than a form that asks for a password.
    pub is_sign_in: bool,
}

/// A link to an `http` or `https` address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// Absolute, without a fragment.
    pub url: String,
    /// What the link is called. For "Download" or "Read more" it includes the heading or row beside it.
    pub text: String,
    pub region: Region,
    /// Its attributes or the words beside it mark it as a file: `download`, `type`, "PDF, 2 MB", `<embed>`.
    pub marked_as_file: bool,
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
