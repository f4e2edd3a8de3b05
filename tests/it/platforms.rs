//! The habits of particular publishing systems.

use gleaner::practice::{Prose, Reply, link};
use url::Url;

use crate::harness::{World, site};

fn parameter(target: &str, name: &str) -> Option<String> {
    let url = Url::parse(&format!("http://localhost{target}")).unwrap();
    url.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value.into_owned())
}

#[test]
fn every_record_under_the_local_offers_channel_is_kept_once_whatever_the_channel_is_called() {
    let world = World::new();
    world.start_at("/kb5/n/fis/home.page?servicechannel=4", "");
    world.web.handle(|request| {
        let (target, results) =
            (&request.target, |branch: &str| format!("results.page?servicechannel={branch}"));
        let branch = parameter(target, "servicechannel").unwrap_or_default();
        let first: usize = parameter(target, "sr").map_or(0, |first| first.parse().unwrap());
        let record = |number| link(&format!("service.page?id=r{number}&servicechannel={branch}"), "A club");
        match target.strip_prefix("/kb5/n/fis/")?.split('?').next()? {
            "home.page" => Some(Reply::page(
                "Local Offer",
                &[("4-1", "Sport"), ("4-2", "Music"), ("9", "Childminders")]
                    .map(|(branch, text)| link(&results(branch), text))
                    .concat(),
            )),
            "results.page" => {
                let next = if first < 30 {
                    link(&format!("{}&sr={}", results(&branch), first + 10), "Next")
                } else {
                    String::new()
                };
                let offset = if branch == "9" { 100 } else { 0 };
                Some(Reply::page(
                    "Results",
                    &((first..first + 10).map(|number| record(offset + number)).collect::<String>() + &next),
                ))
            }
            _ => parameter(target, "id")
                .map(|id| Reply::page(&format!("Club {id}"), &format!("<p>It meets in hall {id}.</p>"))),
        }
    });
    let night = world.crawl();
    assert_eq!(world.live().iter().filter(|path| path.contains("service.page")).count(), 40);
    assert!(night.log.len() < 70, "{:?}", night.targets());
}

#[test]
fn an_act_is_read_once_as_it_now_stands_with_a_title_for_each_section() {
    let (world, act) = (World::new(), "/ukpga/2014/6");
    let entry =
        site("a", &world.web.url(&format!("{act}/contents")), &format!("include = [\"{act}/section/\"]"));
    world.allowlist(&entry.replace("council", "national"));
    world.web.handle(move |request| {
        let page = |content: String| Some(Reply::page("Children and Families Act 2014", &content));
        let Some(rest) = request.target.strip_prefix(act)?.strip_prefix("/section/") else {
            return page((1..=40).map(|number| link(&format!("{act}/section/{number}"), "A duty")).collect());
        };
        let number: u64 = rest.split(['/', '?']).next()?.parse().ok()?;
        let views = ["/enacted", "/2015-04-01", "?view=plain", "/data.pdf"]
            .map(|view| link(&format!("{act}/section/{number}{view}"), "A view"));
        page(format!("<h3>{number} Duty to help</h3>{}{}", Prose::new(number).paragraphs(1), views.concat()))
    });
    assert_eq!(world.crawl().count("/section/"), 40);
    assert!(world.row(&format!("{act}/section/19"))["title"].as_str().unwrap().contains("19"));
}

#[test]
fn a_shared_file_is_asked_for_at_its_download_address_if_robots_allows() {
    for (robots, kept) in [("", 1), ("User-agent: *\nDisallow: /uc", 0)] {
        let (world, id) = (World::new(), "1ZyXwVuTsRqPoNmLkJiHgFeDcBa987654");
        let drive = world.server(2);
        world.start_at("/send/", &format!("document_hosts = [\"{}\"]", drive.address()));
        world.web.put(
            "/send/",
            Reply::page("SEND", &link(&drive.url(&format!("/file/d/{id}/view")), "SEND policy")),
        );
        drive
            .put("/robots.txt", Reply::text(robots))
            .put(&format!("/uc?export=download&id={id}"), Reply::pdf("SEND policy", "Termly."));
        let blocked = world.crawl().blocked().len();
        assert_eq!((world.count_with("Termly"), blocked), (kept, 1 - kept));
    }
}
