//! Each kind of trouble in plain words, with what to do about it.

use crate::store::Trouble;

#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub name: &'static str,
    pub advice: &'static str,
}

impl From<Trouble> for Cause {
    fn from(trouble: Trouble) -> Self {
        let (name, advice) = match trouble {
            Trouble::Challenge => (
                "Bot challenge",
                "Ask the site's web team to let our user agent through. We never try to pass a challenge.",
            ),
            Trouble::Forbidden => (
                "Forbidden",
                "Open it in a browser. If it is public, ask the web team to allow our user agent.",
            ),
            Trouble::LoginRequired => {
                ("Sign-in required", "We never sign in. Ask for a public copy, or add the path to `exclude`.")
            }
            Trouble::RateLimited => (
                "Asked to slow down",
                "We wait as asked. If it recurs, raise `delay` or ask the web team what pace suits them.",
            ),
            Trouble::RobotsUnavailable => (
                "robots.txt unreadable",
                "The site is closed to us until its robots.txt can be read. If that lasts, tell the web team.",
            ),
            Trouble::RobotsDisallowed => (
                "Disallowed by robots.txt",
                "This is the owner's choice. If we need these pages, ask for an Allow line for our token.",
            ),
            Trouble::NotFound => (
                "Not found",
                "A broken link, or a page on its way out: it is gone after a second night. Correct it if it is a start URL.",
            ),
            Trouble::HttpError => ("Server error", "The last good copy stays, and the next run tries again."),
            Trouble::Timeout => (
                "Timed out",
                "The next run tries again. For a site that is always slow, raise the time-outs in [limits].",
            ),
            Trouble::Network => (
                "Connection failed",
                "The next run tries again. If every site fails, check this machine's network.",
            ),
            Trouble::Dns => ("Name not found", "Check the host's spelling in the allowlist."),
            Trouble::Tls => (
                "Certificate problem",
                "Tell the web team. A missing intermediate certificate can go in `extra_certificates`.",
            ),
            Trouble::TooLarge => {
                ("Too large", "If it is wanted, raise `page_mb` or `document_mb` in [limits].")
            }
            Trouble::PrivateAddress => {
                ("Private address", "Nothing was sent. Check the host's name in the allowlist.")
            }
            Trouble::RedirectLoop => (
                "Redirect loop",
                "It probably needs cookies, which we never keep. Tell the web team, or add it to `exclude`.",
            ),
            Trouble::Diverted => (
                "Redirected for now",
                "The last good copy stays. After 28 days of this, the page counts as moved.",
            ),
            Trouble::WrongType => (
                "Not what was expected",
                "Usually an error page in place of a file. The last good copy stays.",
            ),
            Trouble::Unreadable => (
                "Could not be read",
                "The last good text stays, and the next run tries again. For a scan, check that Tesseract works.",
            ),
            Trouble::Doubted => (
                "Not believed",
                "It changed together with much of its site, as in an outage. The last good copy stays. Look at the site.",
            ),
            Trouble::Browser => (
                "Scripts did not finish",
                "The last good copy stays. If its scripts are on another host, add that to `script_hosts`.",
            ),
        };
        Self { name, advice }
    }
}
