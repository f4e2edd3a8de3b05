//! One large input of each kind beside a tenth of it, to show that cost grows no faster than the work.

use gleaner::practice::{Prose, Reply, Server, link, pdf};
use gleaner::time::Clock;

use crate::workspace::Workspace;

pub fn run() {
    measure("pages of a PDF", 2_000, |server, pages| {
        let texts: Vec<String> = (0..pages).map(|page| Prose::new(page).words(500)).collect();
        let file = pdf("Report", &texts.iter().map(String::as_str).collect::<Vec<_>>());
        server.put("/send/", Reply::page("Contents", &link("/report.pdf", "Report")));
        server.put("/report.pdf", Reply::new(200, "application/pdf", file));
    });
    measure("links on a page", 20_000, |server, links| {
        let links: String = (0..links).map(|number| link(&half_in_scope(number), "A record")).collect();
        server.put("/send/", Reply::page("Contents", &links));
    });
    measure("URLs in a sitemap", 50_000, |server, urls| {
        let entry = |number| {
            format!(
                "<url><loc>{}</loc><lastmod>2026-09-07</lastmod></url>",
                server.url(&half_in_scope(number))
            )
        };
        server.put("/send/", Reply::page("Contents", "<p>Welcome.</p>"));
        server.put(
            "/sitemap.xml",
            Reply::text(&format!("<urlset>{}</urlset>", (0..urls).map(entry).collect::<String>())),
        );
    });
}

fn half_in_scope(number: u64) -> String {
    format!("/{}/record-{number}", if number.is_multiple_of(2) { "send" } else { "other" })
}

fn measure(what: &str, size: u64, publish: fn(&Server, u64)) {
    for size in [size / 10, size] {
        let server = Server::start(1, Clock::system()).unwrap();
        publish(&server, size);
        let workspace = Workspace::new("delay = '0ms'", "school", [server.url("/send/")]);
        println!("{size:6} {what:18} {}", workspace.cost("crawl --quiet --max-requests 8"));
    }
}
