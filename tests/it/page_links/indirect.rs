//! Links that are no plain `href`: in attributes, scripts, menus, viewers and wrappers.

use gleaner::extract::{Barrier, html};
use url::Url;

use super::{links, paths};
use crate::pages::{ADVICE, markdown, read};

#[test]
fn what_a_visitor_can_click_is_a_link() {
    for (piece, path) in [
        ("<a href=# data-downloadurl='/get/?wpdmdl=3'>Download</a>", "/get/?wpdmdl=3"),
        ("<div data-href=/travel>Travel</div>", "/travel"),
        ("<span data-attachment='/files/Our plan.pdf'>Plan</span>", "/files/Our%20plan.pdf"),
        ("<div onclick=\"location.href = 'reviews'\">Reviews</div>", "/send/reviews"),
        ("<div onclick='location.href = `/plans`'>Plans</div>", "/plans"),
        ("<input type=button value=Go onclick='window.location.assign(\"/go\"); return false'>", "/go"),
        ("<a href=\"javascript:void(window.open('/form.aspx?id=2','w'))\">Form</a>", "/form.aspx?id=2"),
        ("<a href=\"JavaScript:show(3,%20'/files/a.docx')\">A</a>", "/files/a.docx"),
        ("<select><option value=''>Choose<option value=/deaf>Deaf</select>", "/deaf"),
        (
            "<select onchange=\"location='?area='+this.value\"><option value=3>North</select>",
            "/send/plans?area=3",
        ),
        ("<iframe src=about:blank data-lazy-src=/list></iframe>", "/list"),
        ("<a href=/real data-url=/counted onclick=\"log('/out/a.pdf')\">Real</a>", "/real"),
        ("<a href='#/reviews'>Reviews</a><a href='#/'>Top</a><a href='#!'>Shut</a>", "/send/plans#/reviews"),
    ] {
        assert_eq!(paths(&links(piece)), [path], "{piece}");
    }
}

#[test]
fn names_pictures_templates_and_actions_are_not_links() {
    let found = links(
        "<div data-url=popup data-id=/3 data-name=plan.pdf>A</div><div data-url=/photo.jpg></div><img data-src=/a>\
         <a data-href='/item/{id}'>B</a><button data-url=/shortlist/add/3>C</button><a data-url=/3 data-method=post>D</a>\
         <b onclick=\"location.href='/item/' + id\">E</b><b onclick='location = `/item/${id}`'>G</b><b onclick=\"openTab('first')\">F</b>\
         <select><option value=2026/27>This year<option value=north>North</select>",
    );
    assert_eq!(paths(&found), [""; 0]);
}

#[test]
fn the_rest_of_a_list_is_marked_as_a_pager() {
    let found = links(
        "<link rel=next href=?p=1><main><a href=/steps>Next steps</a><a href=/3>3</a><a href=?p=2>Next »</a>\
         <ul class=pagination><li><a href=?p=3>3</a></ul><button data-url=?p=4>Load more clubs</button>\
         <form><input type=hidden name=p value=5><button>Show more</button></form></main>",
    );
    let pagers: Vec<_> = found.into_iter().filter(|link| link.is_pager).collect();
    assert_eq!(paths(&pagers), (1..=5).map(|page| format!("/send/plans?p={page}")).collect::<Vec<_>>());
}

#[test]
fn a_viewer_gives_its_document_as_a_file() {
    let own = "https%3A%2F%2Fwww.example.gov.uk%2Ff%2Fa.pdf";
    for piece in [
        "<iframe src='/pdfjs/web/viewer.html?file=..%2F..%2Ff%2Fa.pdf#page=2'></iframe>".to_owned(),
        "<iframe data-src='/ViewerJS/#../f/a.pdf'></iframe>".to_owned(),
        format!("<iframe src='https://docs.google.com/gview?embedded=true&url={own}'></iframe>"),
        format!("<a href='https://view.officeapps.live.com/op/view.aspx?src={own}'>Plan</a>"),
        "<div class=_df_book source=/f/a.pdf></div>".to_owned(),
        r#"<div class=flipbook data-options='{"pdfUrl":"\/f\/a.pdf"}'></div>"#.to_owned(),
        "<div class=pdf-viewer></div><script>PDFObject.embed('/f/a.pdf', '.pdf-viewer')</script>".to_owned(),
    ] {
        let facts = read(&piece).page.unwrap();
        assert_eq!(paths(&facts.links), ["/f/a.pdf"], "{piece}");
        assert!(facts.links[0].marked_as_file && facts.unreachable.is_empty(), "{piece}");
    }
    assert_eq!(paths(&links("<a href='/view.php?file=/f/a.pdf'>Plan</a>")), ["/view.php?file=/f/a.pdf"]);
}

#[test]
fn safe_links_lose_their_wrapper_and_the_address_in_it() {
    let wrap = |inner: &str| {
        let query = [("url", inner), ("data", "05|officer@example.org|")];
        Url::parse_with_params("https://gbr01.safelinks.protection.outlook.com/", query).unwrap()
    };
    let plain = "https://example.org/a?b=1";
    let twice = wrap(wrap(plain).as_str());
    assert_eq!(html::unwrapped(twice.clone()).as_str(), plain);
    assert_eq!(html::unwrapped(wrap("javascript:go()")).query(), None);
    let piece = format!("<a href='{twice}'>{twice}</a> or ({twice}).");
    assert_eq!(markdown(&piece), format!("[{plain}]({plain}) or ({plain})."));
    assert_eq!(
        links(&piece).iter().map(|link| (&*link.url, &*link.text)).collect::<Vec<_>>(),
        [(plain, plain)]
    );
}

#[test]
fn what_has_no_address_is_named() {
    for (piece, kind, text) in [
        ("<a href=\"javascript:__doPostBack('f','')\">SEND policy</a>", Barrier::Postback, "SEND policy"),
        (
            "<a href=/a>Club</a><form method=post><input type=submit value=Next></form>",
            Barrier::PostForm,
            "Next",
        ),
        (
            "<iframe title=Report src='https://e.issuu.com/embed.html?d=report'></iframe>",
            Barrier::Viewer,
            "Report",
        ),
        ("<button>Load more</button>", Barrier::Script, "Load more"),
    ] {
        let found = read(&format!("<main><h1>Plans</h1>{piece}</main>")).page.unwrap().unreachable;
        assert_eq!(found.iter().map(|found| (found.kind, &*found.text)).collect::<Vec<_>>(), [(kind, text)]);
    }
    let application =
        "<main><a href=/help>Help</a><form method=post><input name=age><button>Next</button></form></main>";
    assert_eq!(read(application).page.unwrap().unreachable, []);
}

#[test]
fn only_a_script_that_always_leaves_is_a_redirect() {
    let refresh = |code: &str| read(&format!("<script>{code}</script>")).page.unwrap().refresh;
    for code in [
        "window.location.href = '/new';",
        "location.replace(\"/new\")",
        "setTimeout(function () { top.location = '/new' }, 3000)",
    ] {
        assert_eq!(refresh(code).as_deref(), Some("https://www.example.gov.uk/new"), "{code}");
    }
    for code in [
        "if (screen.width < 600) location = '/mobile'",
        "function leave() { location.href = '/out' }",
        "setTimeout(() => location.href = '/timed-out', 20 * 60 * 1000)",
        "location.href = '/go/' + id",
    ] {
        assert_eq!(refresh(code), None, "{code}");
    }
}

#[test]
fn a_list_that_a_script_fills_needs_scripts() {
    let needs_scripts = |piece: &str| {
        let page = format!(
            "<main><h1>Plans</h1><p>{}</p>{piece}</main><script src=/a.js></script>",
            ADVICE.repeat(4)
        );
        read(&page).page.map(|facts| (facts.is_shell, facts.needs_scripts)).unwrap()
    };
    for piece in ["<div>Loading…</div>", "<ul id=policyList></ul>", "<li v-for='file in files'></li>"] {
        assert_eq!(needs_scripts(piece), (false, true), "{piece}");
    }
    for piece in ["<p>Loading bays are for taxis.</p>", "<div id=map>Loading...</div>", "<div id=top></div>"]
    {
        assert_eq!(needs_scripts(piece), (false, false), "{piece}");
    }
}
