//! Made-up councils and schools in England's proportions: 150 schools of 40 URLs to each council of 500.

use gleaner::practice::{Prose, Reply, Server, link};
use gleaner::time::Clock;

use crate::workspace::Workspace;

const HOSTS: u8 = 250;
const SITES_TO_A_COUNCIL: u64 = 151;
const SUBJECTS: [&str; 6] =
    ["EHC plans", "SEN support", "Short breaks", "School transport", "Early years", "Personal budgets"];

fn is_council(site: u64) -> bool {
    site.is_multiple_of(SITES_TO_A_COUNCIL)
}

fn urls_of(site: u64) -> u64 {
    if is_council(site) { 500 } else { 40 }
}

/// The servers, and a workspace that lists their sites as `s0`, `s1` and so on.
pub fn start(sites: u64) -> (Vec<Server>, Workspace) {
    let servers: Vec<Server> = (1..=HOSTS).map(server).collect();
    let entry = |(site, server): (u64, &Server)| {
        let kind = if is_council(site) { "council" } else { "school" };
        let job = if site % 500 == 9 { "audit" } else { "harvest" };
        let (code, start) = (200 + site / SITES_TO_A_COUNCIL, server.url(&format!("/{site}/")));
        format!(
            "[[site]]\nid = 's{site}'\nname = 'Site {site}'\nkind = '{kind}'\njob = '{job}'\nla_code = '{code}'\nstart = ['{start}']\n"
        )
    };
    let allowlist: String = (0..sites).zip(servers.iter().cycle()).map(entry).collect();
    println!("{sites} sites, {} URLs", (0..sites).map(urls_of).sum::<u64>());
    (servers, Workspace::with_allowlist("delay = '0ms'", &allowlist))
}

fn server(host: u8) -> Server {
    let server = Server::start(host, Clock::system()).unwrap();
    server.handle(|request| {
        let (site, item) = request.target[1..].split_once('/')?;
        let item = if item.is_empty() { 0 } else { item.parse().ok()? };
        Some(reply(site.parse().ok()?, item))
    });
    server
}

/// Each site has two editions of a report. Some also refuse a page, lack one, or link to a host that is not listed.
fn reply(site: u64, item: u64) -> Reply {
    let mut prose = Prose::new(site * 1000 + item);
    let edition = |year| {
        let text = Prose::new(site).words(200) + &format!(". This report is for {year}.");
        Reply::pdf(&format!("SEND information report {year}"), &text)
    };
    match item {
        0 => {
            let mut links: String = (1..urls_of(site)).map(|item| link(&item.to_string(), "More")).collect();
            if site.is_multiple_of(4) {
                links += &link(&format!("http://files.invalid/{site}/send-policy.pdf"), "SEND policy");
            }
            Reply::page("Special educational needs", &links)
        }
        1 => edition("2025-26"),
        2 => edition("2026-27"),
        3 if prose.below(10) == 0 => Reply::status(403),
        4 if prose.below(2) == 0 => Reply::status(404),
        _ => {
            let menu: String = (0..10).map(|number| link(&format!("/about/{number}"), "About us")).collect();
            let title = format!("{} in {}", prose.pick(&SUBJECTS), prose.place());
            Reply::page(&title, &format!("<nav>{menu}</nav>{}", prose.paragraphs(4)))
        }
    }
}
