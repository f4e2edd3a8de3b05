//! The public "about our crawler" page. Its figures are the values that the gate enforces.

use std::collections::BTreeSet;
use std::time::Duration;

use askama::filters::{Html, escape};

use crate::conduct::{pace, terms};
use crate::config::{Conduct, Config, Identity, Job};
use crate::discover::exploring::MOST_EXPLORED;
use crate::jobs::monitor::PROOF_PATH;
use crate::time::{DAY, MINUTE};

/// In paragraphs and lists, backticks mark code. Whatever the operator typed stands in code or a link.
enum Block {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Code(String),
    Email(String),
}

pub struct BotPage {
    title: String,
    blocks: Vec<Block>,
}

impl BotPage {
    pub fn new(config: &Config, jobs: &BTreeSet<Job>) -> Self {
        let conducts: Vec<_> = jobs.iter().map(|&job| config.conduct(job)).collect();
        let mut blocks = introduction(&config.identity);
        blocks.extend(conducts.iter().flat_map(|conduct| job(conduct, config)));
        blocks.extend(promises());
        blocks.extend(scans(&config.identity));
        blocks.extend(request_log(config));
        blocks.extend(how_to_stop_us(&config.identity, &conducts));
        Self { title: format!("About {}", config.identity.token), blocks }
    }

    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("## {text}"),
            Block::Paragraph(text) => text.clone(),
            Block::List(items) => format!("- {}", items.join("\n- ")),
            Block::Code(text) => format!("```\n{text}\n```"),
            Block::Email(address) => format!("<{address}>"),
        };
        format!("# {}\n\n{}\n", self.title, self.blocks.iter().map(block).collect::<Vec<_>>().join("\n\n"))
    }

    pub fn html(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("<h2>{}</h2>\n", escaped(text)),
            Block::Paragraph(text) => format!("<p>{}</p>\n", with_code(text)),
            Block::List(items) => {
                let items: Vec<_> = items.iter().map(|item| with_code(item)).collect();
                format!("<ul>\n<li>{}</li>\n</ul>\n", items.join("</li>\n<li>"))
            }
            Block::Code(text) => format!("<pre><code>{}</code></pre>\n", escaped(text)),
            Block::Email(address) => format!("<p><a href=\"mailto:{0}\">{0}</a></p>\n", escaped(address)),
        };
        let body: String = self.blocks.iter().map(block).collect();
        format!(include_str!("templates/bot_page.html"), title = escaped(&self.title), body = body)
    }
}

fn escaped(text: &str) -> String {
    let Ok(safe) = escape(text, Html);
    safe.to_string()
}

fn with_code(text: &str) -> String {
    let part = |(place, part)| {
        if place % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) }
    };
    text.split('`').enumerate().map(part).collect()
}

fn introduction(identity: &Identity) -> Vec<Block> {
    let mut blocks = vec![Block::Paragraph(format!(
        "`{}` is an automated reader of public web pages, run by a service that gives guidance on special \
         educational needs and disabilities (SEND). It crawls only the sites on a list that we keep. This page \
         says what it does, and how to slow it down or stop it.",
        identity.token
    ))];
    if !identity.addresses.is_empty() {
        let code = |address: &String| format!("`{}`", address.replace(['`', '\n', '\r'], " "));
        blocks.push(Block::Paragraph("Its requests come only from these addresses:".into()));
        blocks.push(Block::List(identity.addresses.iter().map(code).collect()));
    }
    blocks
}

fn job(conduct: &Conduct, config: &Config) -> [Block; 4] {
    let (heading, purpose) = match conduct.job {
        Job::Harvest => (
            "Gathering SEND guidance",
            "It reads a site's SEND pages and documents, and looks through others to find them.",
        ),
        Job::Audit => {
            ("Checking accessibility", "It reads a site's pages to see whether disabled people can use them.")
        }
        Job::Monitor => {
            ("Watching for changes", "It reads a site's pages to see what has changed since its last visit.")
        }
        Job::Profile => (
            "Describing organisations",
            "It reads a few pages to learn what an organisation does. Nothing about individuals goes into that record.",
        ),
    };
    let megabytes = |bytes: usize| bytes / 1_000_000;
    let mut facts = vec![format!(
        "It reads web pages of up to {} MB, and sitemaps.",
        megabytes(config.limits.page_bytes)
    )];
    facts.push(if conduct.reads_documents {
        let limit = megabytes(config.limits.document_bytes);
        format!("It downloads the documents that those pages link to, such as PDFs, up to {limit} MB each.")
    } else {
        "It does not download documents.".into()
    });
    facts.push(if conduct.runs_scripts {
        "If a page is empty without its scripts, it fetches those and their data too, under the same rules."
            .into()
    } else {
        "It does not fetch or run scripts.".into()
    });
    facts.push(if conduct.delay.is_zero() {
        "It makes one request at a time to a host, with no pause unless the site asks for one.".into()
    } else {
        format!(
            "It makes one request at a time to a host, and starts them at least {} apart.",
            spelt(conduct.delay)
        )
    });
    facts.push(format!("It honours a `Crawl-delay` of up to {}.", spelt(conduct.crawl_delay_cap)));
    facts.push(if conduct.robots_refusal_closes_site {
        "If it is refused `robots.txt` (401 or 403), it fetches nothing else.".into()
    } else {
        "If `robots.txt` is missing or refused, it takes it that there are no rules.".into()
    });
    facts.extend(reach(conduct.job));
    [
        Block::Heading(heading.into()),
        Block::Paragraph(format!("{purpose} These requests carry the user agent:")),
        Block::Code(conduct.user_agent.clone()),
        Block::List(facts),
    ]
}

/// How much of a site a job reads, and how often.
fn reach(job: Job) -> Vec<String> {
    let [first, second, later] = terms::RESTS_WITHOUT_ANSWER.map(spelt);
    match job {
        Job::Harvest => vec![
            "It starts from the pages that we list, and reads everything in their sections. Beyond those it follows \
             links, and entries in sitemaps and feeds, whose words suggest SEND or a way to it, such as menus and \
             lists of policies. If a start page has gone, it looks from the home page.".into(),
            "On a school's site, an organisation's that we list by its home page, or one that is all about SEND, it \
             also tries ordinary links, as what we need is often not labelled.".into(),
            format!("What it finds in this way is passed on to our service only if it is about SEND. On such a site, a visit \
                 tries up to about {MOST_EXPLORED} pages and documents that prove not to be. On any other, it stops \
                 exploring after a short run of them. It looks at them \
                 again each week or month, and on each run at those that lead to SEND pages."),
        ],
        Job::Audit => vec!["It reads every page of the site, or of the sections that we list, on each run.".into()],
        Job::Monitor => vec![
            "It reads the pages in the sitemap, or else those that the home page links to, on one host. It comes \
             back on each run, or each day, week or month.".into(),
            format!("It watches {} pages at most, unless the owner has proved that the site is theirs. It looks for \
                 that proof on each visit, in the home page and then at `{PROOF_PATH}`.", terms::UNPROVED_PAGES),
        ],
        Job::Profile => vec![
            format!("It makes {} requests at most, besides `robots.txt` and sitemaps, and keeps {} pages: home, about, \
                 services, prices, partners, careers, contact and legal notice.", terms::PROFILE_REQUESTS, terms::PROFILE_PAGES),
            format!("It comes back after {}, or {} if it was turned away. If there is no answer it waits {first}, then \
                 {second}, then {later}.", spelt(terms::PROFILE_REST), spelt(terms::REST_WHEN_TURNED_AWAY)),
        ],
    }
}

fn scans(identity: &Identity) -> [Block; 4] {
    [
        Block::Heading("One-page scans".into()),
        Block::Paragraph("A person may ask us how one page looks in search results and link previews. That is no crawl, so our \
             list and `robots.txt` do not govern it, but it stops for any owner who writes to us. It has a user agent \
             of its own:".into()),
        Block::Code(identity.user_agent(&identity.scan_token())),
        Block::List(vec![
            format!("It fetches that page once, stops at {} MB or {}, and follows no links.", terms::SCAN_PAGE_BYTES / 1_000_000, spelt(terms::SCAN_PAGE_TIME)),
            format!("It makes {} small requests at most, redirects included: `robots.txt`, a `HEAD` and the first {} KB \
                 of the share image, `/favicon.ico`, and the page's `http://` address.", terms::SCAN_SMALL_REQUESTS, terms::SCAN_IMAGE_BYTES / 1024),
            format!("A site gets at most {} scans at once and {} a minute. A repeat within {} is answered from our copy, \
                 unless a fresh one is asked for.", terms::SCANS_AT_ONCE, terms::SCANS_A_MINUTE, spelt(terms::SCAN_KEPT_FOR)),
        ]),
    ]
}

fn request_log(config: &Config) -> [Block; 2] {
    [
        Block::Heading("What we can tell you".into()),
        Block::Paragraph(format!(
            "Every request that it sends is logged, with its time, its address and the answer, and kept for {}. \
             Write to us, and we can tell you exactly what it asked of your site, and when.",
            spelt(config.requests_kept_for)
        )),
    ]
}

fn promises() -> [Block; 4] {
    [
        Block::Heading("How it keeps the load light".into()),
        Block::List(vec![
            format!(
                "It reads `robots.txt` before anything else on each visit, and again every {}. If that gives \
                 a server error or cannot be reached, it fetches nothing.",
                spelt(Conduct::ROBOTS_LIFETIME)
            ),
            format!(
                "It sends `If-None-Match` and `If-Modified-Since`, so an unchanged page need not be sent again. \
                 To check those answers, it fetches about 1 in {} copies in full, and none less than {} old.",
                Conduct::SPOT_CHECK_ONE_IN,
                spelt(Conduct::SPOT_CHECK_AGE)
            ),
            format!(
                "It obeys `Retry-After`, and slows down when a site is slow or gives errors. When a temporary \
                 redirect asks for a wait, it leaves that host alone for up to {}.",
                spelt(pace::LONGEST_PAUSE)
            ),
            format!(
                "It tries a failing request at most {} times. After {} failed requests or error statuses in a row, \
                 not counting \"not found\", it leaves the host until its next run.",
                Conduct::TRIES,
                Conduct::FAILURES_IN_A_ROW
            ),
        ]),
        Block::Heading("What a crawl never does".into()),
        Block::List(vec![
            "Log in, submit a form, keep a cookie, or send anything but a `GET`.".into(),
            "Download images, video or fonts, or follow the links of a page marked `nofollow`.".into(),
            "Pass itself off as a browser or as another crawler.".into(),
            format!(
                "Try to get past a CAPTCHA or bot check. It leaves the host until its next run, and does not ask \
                 for that page for {}, unless it is the one that it starts from, or you tell us that we may.",
                spelt(Conduct::CHALLENGE_REST)
            ),
        ]),
    ]
}

fn how_to_stop_us(identity: &Identity, conducts: &[&Conduct]) -> [Block; 7] {
    let names: BTreeSet<_> =
        conducts.iter().map(|conduct| format!("User-agent: {}\n", conduct.token)).collect();
    let names: String = names.into_iter().collect();
    let honoured = conducts.iter().map(|conduct| conduct.crawl_delay_cap.as_secs()).min().unwrap_or_default();
    [
        Block::Heading("How to limit or block it".into()),
        Block::Paragraph(
            "To slow it down and keep it out of part of your site, put this in `robots.txt`:".into(),
        ),
        Block::Code(format!("{names}Crawl-delay: {honoured}\nDisallow: /private/")),
        Block::Paragraph("To keep it out altogether:".into()),
        Block::Code(format!("{names}Disallow: /")),
        Block::Paragraph(
            "Or write to us. We can stop every request to your site at once, and erase what we hold from it:"
                .into(),
        ),
        Block::Email(identity.contact.clone()),
    ]
}

/// A length of time in the largest unit that it is a whole number of: "30 days", "0.25 seconds".
fn spelt(span: Duration) -> String {
    let whole = |&(unit, _): &(Duration, &str)| span.as_millis().is_multiple_of(unit.as_millis());
    let (unit, name) =
        [(DAY, "day"), (MINUTE, "minute")].into_iter().find(whole).unwrap_or((MINUTE / 60, "second"));
    format!("{} {name}{}", span.div_duration_f64(unit), if span == unit { "" } else { "s" })
}
