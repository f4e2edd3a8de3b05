//! How much of a large council's SEND content is found from its home page, and for how many requests.

use gleaner::practice::Borough;
use gleaner::time::Clock;

use crate::workspace::Workspace;

pub fn run() {
    // The tests use seeds 1 and 2.
    for seed in 101..=110 {
        let has_sitemap = seed % 2 == 0;
        let Borough { server, send, ways_in, .. } =
            Borough::start(seed, has_sitemap, Clock::system()).unwrap();
        let workspace = Workspace::new("delay = '0ms'", "council", [server.url("/")]);
        workspace.cost("crawl --quiet");
        let export = workspace.output("export");
        let found =
            send.iter().filter(|path| export.contains(&format!("\"url\":\"{}\"", server.url(path)))).count();
        let targets: Vec<String> = server.log().into_iter().map(|logged| logged.request.target).collect();
        let useful =
            targets.iter().filter(|target| send.contains(*target) || ways_in.contains(*target)).count();
        let first = 1 + targets.iter().position(|target| send.contains(target)).unwrap();
        println!(
            "seed {seed}, sitemap {has_sitemap:5}: found {found} of {}, first at request {first}, {:.1}% of {} requests useful",
            send.len(),
            100.0 * useful as f64 / targets.len() as f64,
            targets.len()
        );
    }
}
