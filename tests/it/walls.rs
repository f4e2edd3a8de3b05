//! Challenges, refusals and sign-in pages: we stop, say so, and keep the last good copy.

use gleaner::practice::{Reply, link, page};

use crate::harness::{World, hub};

fn challenge(status: u16) -> Reply {
    let wall = "<!doctype html><title>Just a moment...</title><body>Checking your browser before you continue.\
        <noscript>Enable JavaScript and cookies to continue</noscript>\
        <script src=\"/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1\"></script>";
    Reply::new(status, "text/html", wall)
}

#[test]
fn a_challenge_with_any_status_stops_the_host_and_keeps_the_copy() {
    for status in [200, 403, 404, 503] {
        let world = World::new();
        world.section_of(3);
        world.crawl();
        world.web.put("/send/p1", challenge(status));
        let night = world.crawl_after(1);
        assert_eq!(night.targets().last(), Some(&"/send/p1"));
        assert_eq!(night.blocked(), ["challenge /send/p1"]);
        assert!(world.text("/send/p1").contains("This is /send/p1"));
    }
}

#[test]
fn a_challenge_on_robots_blocks_the_site() {
    let world = World::new();
    world.section_of(1);
    world.web.put("/robots.txt", challenge(200));
    let night = world.crawl();
    assert_eq!(
        (night.targets(), night.blocked()),
        (vec!["/robots.txt"], vec!["challenge /send/".to_owned()])
    );
}

#[test]
fn a_challenged_url_is_left_alone_for_thirty_days() {
    let world = World::new();
    world.section_of(3);
    world.web.put("/send/p0", challenge(403));
    world.crawl();
    let next = world.crawl_after(29);
    assert_eq!((next.count("/send/p0"), world.live().len()), (0, 3));
    assert_eq!(next.blocked(), ["challenge /send/p0"]);

    world.pages(&["/send/p0"]);
    let later = world.crawl_after(2);
    assert_eq!((later.targets().last(), later.report.cleared.len()), (Some(&"/send/p0"), 1));
}

#[test]
fn we_never_feel_our_way_along_a_wall() {
    let world = World::new();
    world.hub(&["/send/p0", "/files/a.pdf", "/files/b.pdf", "/other/c.pdf", "/files/d.docx", "/send/p1"]);
    world.pages(&["/send/p0", "/send/p1"]);
    world.web.handle(|request| request.target.contains('.').then(|| challenge(403)));
    world.web.put("/robots.txt", Reply::status(404)).put("/sitemap.xml", Reply::status(404));
    world.crawl();
    let second = world.crawl_after(1);
    assert_eq!(second.targets()[3..], ["/send/p0", "/files/b.pdf"]);
    let third = world.crawl_after(1);
    assert_eq!(third.targets()[3..], ["/send/p0", "/send/p1"]);
    assert_eq!(third.blocked().len(), 4);
}

#[test]
fn a_challenged_start_page_is_tried_once_a_run_after_the_good_pages() {
    let world = World::new();
    world.section_of(2);
    world.crawl();
    world.web.put("/send/", challenge(403));
    world.crawl_after(1);
    assert_eq!(world.crawl_after(1).targets(), ["/robots.txt", "/send/p0", "/send/p1", "/send/"]);
}

#[test]
fn a_challenged_sitemap_does_not_starve_the_site() {
    let world = World::new();
    world.section_of(2);
    world.web.put("/sitemap.xml", challenge(403));
    assert_eq!(world.crawl().blocked(), ["challenge /sitemap.xml"]);
    assert_eq!((world.crawl_after(1).count("sitemap"), world.live().len()), (0, 3));
}

#[test]
fn refusals_and_sign_in_pages_are_recorded_and_the_copy_stays() {
    let world = World::new();
    world.section_of(4);
    world.crawl();
    let form =
        "<form><input name=\"user\"><input type=\"password\" name=\"word\"><button>Sign in</button></form>";
    world.web.put("/send/p0", Reply::status(401)).put("/send/p1", Reply::status(403));
    world.web.put("/send/p2", Reply::redirect(302, "/Account/Login?ReturnUrl=/send/p2"));
    world.web.put("/send/p3", Reply::page("Sign in", form));
    for _ in 0..2 {
        let night = world.crawl_after(20);
        let expected = [
            "forbidden /send/p1",
            "login_required /send/p0",
            "login_required /send/p2",
            "login_required /send/p3",
        ];
        assert_eq!(night.blocked(), expected);
        assert_eq!((night.count("Login"), world.live().len()), (0, 5));
        assert!(world.text("/send/p3").contains("This is /send/p3"));
    }
}

#[test]
fn a_form_with_a_captcha_is_an_ordinary_page() {
    let world = World::new();
    let form = "<p>Tell us what you think of the Local Offer, and we will reply within ten working days.</p><form>\
        <textarea></textarea><div class=\"g-recaptcha\"></div></form><script src=\"/recaptcha/api.js\"></script>";
    world.web.put("/send/", Reply::page("Your feedback", form));
    assert_eq!(world.crawl().report.totals.new, 1);
}

#[test]
fn nofollow_is_obeyed_and_noindex_is_passed_on() {
    let world = World::new();
    world.hub(&["/send/meta", "/send/header", "/send/a.pdf"]);
    let tagged = page("A page", &link("/send/x", "More"))
        .replace("<head>", "<head><meta name=\"ROBOTS\" content=\"noindex, nofollow\">");
    world
        .web
        .put("/send/meta", Reply::html(tagged))
        .put("/send/header", hub(&["/send/y"]).with("X-Robots-Tag", "nofollow"));
    world
        .web
        .put("/send/a.pdf", Reply::pdf("Policy", "Some words.").with("X-Robots-Tag", "testbot: noindex"));
    let night = world.crawl();
    assert_eq!(night.count("/send/x") + night.count("/send/y"), 0);
    assert_eq!(
        ["/send/meta", "/send/header", "/send/a.pdf"].map(|path| world.row(path)["noindex"] == true),
        [true, false, true]
    );
}

#[test]
fn a_page_that_redirects_to_a_wall_is_left_alone_too() {
    for was_live in [false, true] {
        let world = World::new();
        world.section_of(2);
        if was_live {
            world.crawl();
        }
        world.web.handle(|request| request.target.starts_with("/send/check").then(|| challenge(403)));
        for night in 0..4 {
            world.web.put("/send/p1", Reply::redirect(302, &format!("/send/check?ray={night}")));
            assert_eq!(world.crawl_after(1).count("/send/p1"), usize::from(night == 0));
        }
        // It was one challenge, so nothing else in its folder is held back.
        world.hub(&["/send/p0", "/send/p1", "/send/new"]);
        world.pages(&["/send/p1", "/send/new"]);
        assert_eq!(world.crawl_after(1).count("/send/new"), 1);
        assert_eq!(world.crawl_after(27).blocked(), [""; 0], "{was_live}");
        assert_eq!(world.live(), ["/send/", "/send/new", "/send/p0", "/send/p1"]);
    }
}
