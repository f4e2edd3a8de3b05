//! Which addresses belong to a site, whatever links to them.

pub mod link_kind;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
use url::Url;

use crate::canonical::{canonical, identity};
use crate::config::{HostPattern, Job, Site, host_name};

/// The best reason to try a URL, the strongest first. A second link can only strengthen it.
///
/// Down to `Attachment`, it is also a reason to keep what is found. Below that it decides only how soon the URL is
/// tried, and the content decides the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Admission {
    Start,
    /// A later page of a newest-first list, read only while it is all new to us.
    Listing,
    Section,
    Include,
    /// The site's platform files it with what the allowlist asks for.
    Filed,
    Attachment,
    Send,
    Context,
    Signpost,
    Plain,
    /// A sitemap or a script, which has a record only if it meets a challenge.
    Support,
}

impl Admission {
    /// Whether trying it comes out of the allowance for exploring.
    pub fn is_explored(self) -> bool {
        self > Self::Send
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Start => "it is a start URL, or where one leads",
            Self::Listing => "it continues a listing whose entries were all new",
            Self::Section => "it is in a start URL's section",
            Self::Include => "the site's `include` covers it",
            Self::Filed => "the site files it with the pages that its start URL lists",
            Self::Attachment => "it is a document linked from a page in the harvest",
            Self::Send => "its link speaks of SEND",
            Self::Context => "its link speaks of something that bears on SEND",
            Self::Signpost => "its link may lead towards SEND, or it is on a page of policies",
            Self::Plain => "its link says nothing either way, so it is explored",
            Self::Support => "it is a sitemap or a script that the site's pages need",
        }
    }
}

/// The rule that kept a link out.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Skip {
    ExcludedHost,
    ExcludedPath,
    UnlistedHost,
    OutOfScope,
    NotText,
    Action,
    Credentials,
    Nofollow,
    Trap,
}

impl Skip {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::ExcludedHost => "its host is excluded",
            Self::ExcludedPath => "the site's `exclude` covers it",
            Self::UnlistedHost => "its host is not listed for this site",
            Self::OutOfScope => "it is outside the start URLs' sections, and its link is not SEND-related",
            Self::NotText => "it is a kind of file that this job does not read",
            Self::Action => "requesting it would change something on the site",
            Self::Credentials => "it holds a name or password",
            Self::Nofollow => "the page that links to it says nofollow",
            Self::Trap => "it is in a family of addresses that gives nothing new",
        }
    }
}

/// A site's hosts and sections, as listed and as its start URLs' redirects have shown them.
pub struct Scope<'a> {
    pub site: &'a Site,
    /// Where start URLs have redirected to.
    redirect_ends: Vec<Url>,
    page_hosts: Vec<HostPattern>,
    /// Each as a path in lower case, without a final slash.
    sections: Vec<(HostPattern, String)>,
}

impl<'a> Scope<'a> {
    pub fn new(site: &'a Site, start_redirects: &[StartRedirect]) -> Self {
        let is_current = |redirect: &&StartRedirect| {
            site.start.iter().any(|start| canonical(start.clone()) == redirect.start)
                && names_host(site, &redirect.end)
        };
        let start_redirects: Vec<&StartRedirect> = start_redirects.iter().filter(is_current).collect();
        let mut scope = Self {
            site,
            redirect_ends: start_redirects.iter().map(|redirect| redirect.end.clone()).collect(),
            page_hosts: site
                .page_hosts()
                .chain(start_redirects.iter().map(|to| HostPattern::of(&to.end)))
                .collect(),
            sections: Vec::new(),
        };
        site.start.iter().for_each(|start| scope.open_section(start, start));
        for StartRedirect { start, end } in start_redirects {
            scope.open_section(end, start);
            // A home page that redirects to /en/ is still a home page.
            if !is_home(start) {
                scope.open_section(end, end);
            }
        }
        scope
    }

    fn open_section(&mut self, host_of: &Url, path_of: &Url) {
        let whole_host = (self.site.job != Job::Harvest && is_home(path_of)).then(String::new);
        self.sections
            .extend(whole_host.or_else(|| section(path_of)).map(|path| (HostPattern::of(host_of), path)));
    }

    /// The one spelling of `url`. Where the site has sent us to its `https` or `www.` twin, so does this.
    pub fn spelling(&self, url: Url) -> Url {
        let mut url = canonical(url);
        // A twin that the allowlist lists by name is a site of its own.
        let is_listed_apart = |end: &Url| {
            let mut hosts = self.site.hosts.iter();
            hosts.any(|host| !host.covers_subdomains && host.matches(&url) && host.name != host_name(end))
        };
        if let Some(end) = self.redirect_ends.iter().find(|end| is_twin(&HostPattern::of(end), &url))
            && !self.redirect_ends.iter().any(|end| end.origin() == url.origin())
            && !is_listed_apart(end)
            && url.set_host(end.host_str()).is_ok()
            && end.scheme() == "https"
        {
            // It cannot fail between http and https.
            let _ = url.set_scheme("https");
        }
        url
    }

    pub fn is_start(&self, url: &Url) -> bool {
        let key = identity(url);
        self.redirect_ends.iter().any(|end| identity(end) == key)
            || self.starts().any(|start| identity(&start) == key)
    }

    pub fn starts(&self) -> impl Iterator<Item = Url> {
        self.site.start.iter().cloned().map(canonical)
    }

    /// One address on each origin that the start URLs end at.
    pub fn homes(&self) -> Vec<Url> {
        let mut homes: Vec<Url> =
            self.starts().map(|start| self.spelling(start)).chain(self.redirect_ends.clone()).collect();
        homes.sort_by_key(|home| home.origin().ascii_serialization());
        homes.dedup_by_key(|home| home.origin());
        homes
    }

    pub fn has_pages_on(&self, url: &Url) -> bool {
        self.page_hosts.iter().any(|host| host.matches(url))
    }

    pub fn has_documents_on(&self, url: &Url) -> bool {
        self.has_pages_on(url) || self.site.document_hosts.iter().any(|host| host.matches(url))
    }

    /// Why `url` is in scope by its address alone, if it is: it lies in a section, or under an `include`.
    pub fn by_place(&self, url: &Url) -> Option<Admission> {
        let path = url.path().to_ascii_lowercase();
        let holds = |(host, section): &(HostPattern, String)| {
            host.matches(url)
                && path.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if self.sections.iter().any(holds) {
            return Some(Admission::Section);
        }
        let is_included = self.has_pages_on(url) && self.site.include.iter().any(|prefix| prefix.covers(url));
        let is_job_board =
            self.site.job == Job::Profile && self.site.hosts.iter().any(|host| host.matches(url));
        (is_included || is_job_board).then_some(Admission::Include)
    }
}

/// A start URL that redirects, and where it ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartRedirect {
    pub start: Url,
    pub end: Url,
}

/// The reason why `url` must never be requested for `site`, however it was reached.
pub fn bar(site: &Site, url: &Url) -> Option<Skip> {
    if !url.username().is_empty() || url.password().is_some() {
        Some(Skip::Credentials)
    } else if !names_host(site, url) {
        Some(Skip::UnlistedHost)
    } else if site.exclude.iter().any(|prefix| prefix.covers(url)) {
        Some(Skip::ExcludedPath)
    } else {
        link_kind::is_action(url).then_some(Skip::Action)
    }
}

fn names_host(site: &Site, url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && (site.all_hosts().any(|host| host.matches(url))
            || site.start.iter().any(|start| is_twin(&HostPattern::of(start), url)))
}

/// The same host but for `www.` and the scheme.
fn is_twin(host: &HostPattern, url: &Url) -> bool {
    host.name.trim_start_matches("www.") == host_name(url).trim_start_matches("www.")
        && host.port == url.port()
}

pub fn is_home(url: &Url) -> bool {
    url.query().is_none() && matches!(bare_path(url).as_str(), "" | "/home")
}

/// Whether a redirect from `from` to `to` only leads back to the home page of the same site.
pub fn is_sent_home(from: &Url, to: &Url) -> bool {
    is_home(to) && !is_home(from) && is_twin(&HostPattern::of(from), to)
}

/// The path that `url` opens as a start URL, if it opens one.
pub fn section(url: &Url) -> Option<String> {
    let path = bare_path(url);
    let is_named_by_query = url.query().is_some() && link_kind::extension(url).is_some();
    (!path.is_empty() && !is_home(url) && !is_named_by_query).then_some(path)
}

/// The path in lower case, less a final slash or a folder's default page.
fn bare_path(url: &Url) -> String {
    let path = url.path().to_ascii_lowercase();
    match path.rsplit_once('/') {
        Some((parent, name)) if ["index.", "default.", "home."].iter().any(|stem| name.starts_with(stem)) => {
            parent
        }
        _ => path.trim_end_matches('/'),
    }
    .to_owned()
}
