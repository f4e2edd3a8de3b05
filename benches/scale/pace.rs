//! How near the default pace comes to its limit, by the servers' own logs. Each answer takes 200 ms.

use std::time::Duration;

use gleaner::practice::{Logged, Prose, Reply, Server, link};
use gleaner::time::Clock;

use crate::workspace::Workspace;

const PAGES: u64 = 60;

pub fn run() {
    for sites in [1, 64] {
        let clock = Clock::system();
        let servers: Vec<Server> = (1..=sites).map(|host| slow_site(host, clock.clone())).collect();
        let workspace = Workspace::new(
            &format!("sites_at_once = {sites}"),
            "school",
            servers.iter().map(|server| server.url("/send/")),
        );
        let cost = workspace.cost("crawl --quiet");
        let logs: Vec<Vec<Logged>> = servers.iter().map(Server::log).collect();
        let gaps = || logs.iter().flat_map(|log| log.windows(2).map(|pair| pair[1].at - pair[0].at));
        let times = || logs.iter().flatten().map(|logged| logged.at);
        let rate = gaps().count() as f64 / (times().max().unwrap() - times().min().unwrap()).as_secs_f64();
        let share = 100.0 * rate / f64::from(sites);
        println!(
            "{sites:2} at once: {rate:.3} requests a second, {share:.1}% of the limit, least gap {:.4?}, {cost}",
            gaps().min().unwrap()
        );
    }
}

fn slow_site(host: u8, clock: Clock) -> Server {
    let server = Server::start(host, clock).unwrap();
    server.handle(|request| {
        let reply = match request.target.strip_prefix("/send/").map(str::parse::<u64>) {
            Some(Ok(number)) if number % 10 == 0 => Reply::pdf("Policy", &Prose::new(number).words(400)),
            Some(Ok(number)) => Reply::page("Advice", &Prose::new(number).paragraphs(20)),
            Some(Err(_)) => Reply::page(
                "Contents",
                &(0..PAGES).map(|number| link(&number.to_string(), "More")).collect::<String>(),
            ),
            None => Reply::status(404),
        };
        Some(Reply { delay: Duration::from_millis(200), ..reply })
    });
    server
}
