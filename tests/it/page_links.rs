//! Web pages: their links, and what they say of themselves.

mod indirect;

use gleaner::extract::{Link, Region};

use crate::pages::read;

fn links(page: &str) -> Vec<Link> {
    read(page).page.unwrap().links
}

fn paths(links: &[Link]) -> Vec<&str> {
    links.iter().map(|link| link.url.trim_start_matches("https://www.example.gov.uk")).collect()
}

#[test]
fn links_are_found_wherever_a_reader_could_follow_them() {
    let found = links(
        r##"<base href="/docs/"><A HREF="a?x=1&amp;y=2#part">A</A><noscript><a href=b>B</a></noscript>
        <map><area href=c alt=C></map><iframe src=d.pdf></iframe><embed src=e><object data=f></object>
        <svg><a href=g>G</a></svg><template><a href=no>No</a></template><!-- <a href=no> --><script>"<a href=no>"</script>
        <a href="mailto:a@example.org">No</a><a href="javascript:no()">No</a><a href="#no">No</a>"##,
    );
    assert_eq!(
        paths(&found),
        ["/docs/a?x=1&y=2", "/docs/b", "/docs/c", "/docs/d.pdf", "/docs/e", "/docs/f", "/docs/g"]
    );
}

#[test]
fn each_link_has_its_region() {
    let found = links(
        "<header><a href=/1>Bins</a><ol class=breadcrumb><li><a href=/2>Schools</a></ol></header>\
         <nav><a href=/3>Tax</a></nav><nav class=side-nav><a href=/4>Reviews</a></nav>\
         <main><h1>Plans</h1><a href=/5>Ask</a><ul class=pager><li><a href=/6>2</a></ul></main>\
         <footer><a href=/7>Jobs</a></footer>",
    );
    let regions: Vec<_> = found.iter().map(|link| link.region).collect();
    use Region::*;
    assert_eq!(regions, [SiteChrome, Breadcrumb, SiteChrome, SectionMenu, Content, SectionMenu, SiteChrome]);
}

#[test]
fn a_link_that_says_nothing_takes_the_words_beside_it() {
    let found = links(
        "<main><table><tr><td>SEND policy<td><a href=/1>Download</a><tr><td>Uniform<td><a href=/2>View (PDF, 2 MB)</a></table>\
         <div><h2>Short breaks</h2><p><a href=/3>Read more</a></div><p><a href=/4><img alt='Local Offer'></a></main>",
    );
    let texts: Vec<_> = found.iter().map(|link| link.text.as_str()).collect();
    assert_eq!(
        texts,
        ["SEND policy Download", "Uniform View (PDF, 2 MB)", "Short breaks Read more", "Local Offer"]
    );
}

#[test]
fn files_without_an_extension_are_known_by_their_marks() {
    let found = links(
        "<ul><li><a href=/1 download>A</a><li><a href=/2 type=application/pdf>B</a><li><a href=/3>C</a> <span>PDF</span>\
         <li><a href=/4>D (210KB)</a><li><a href=/5>A page</a></ul><p><a href=/6>Another page</a> or <a href=/7>E</a> (PDF)",
    );
    let marks: Vec<_> = found.iter().map(|link| link.marked_as_file).collect();
    assert_eq!(marks, [true, true, true, true, false, false, true]);
}

#[test]
fn twenty_thousand_links_are_all_kept_once() {
    let list: String =
        (0..20_000).map(|n| format!("<a href=/{n}>Download</a><a href=/{n}#again>Download</a>")).collect();
    assert_eq!(links(&format!("<h1>Files</h1>{list}")).len(), 20_000);
}

#[test]
fn meta_elements_and_prompt_refreshes_are_passed_on() {
    let facts = read(
        "<META NAME=Robots CONTENT='noindex, nofollow'><meta http-equiv=Refresh content=\"0; URL='../new'\">",
    )
    .page
    .unwrap();
    assert_eq!(facts.meta, [("robots".to_owned(), "noindex, nofollow".to_owned())]);
    assert_eq!(facts.refresh.as_deref(), Some("https://www.example.gov.uk/new"));
    for page in
        ["<meta http-equiv=refresh content='1200;url=/timed-out'>", "<meta http-equiv=refresh content=5>"]
    {
        assert_eq!(read(page).page.unwrap().refresh, None);
    }
}

#[test]
fn a_phones_menu_of_the_whole_site_is_no_section_menu() {
    let menu: String = (0..60).map(|n| format!("<a href=/{n}>Page {n}</a>")).collect();
    let found = links(&format!("<div id=mobileAsideMenu>{menu}</div><main><h1>Plans</h1></main>"));
    assert_eq!((found.len(), found[0].region), (60, Region::SiteChrome));
}

#[test]
fn a_link_knows_the_title_that_it_stands_under() {
    let found = links(
        "<nav><h2>Menu</h2><a href=/0>Bins</a></nav><main><h1>Policies</h1><a href=/1>A</a>\
         <details><summary>Previous policies (archived)</summary><a href=/2>B</a></details><a href=/3>C</a>\
         <div><div class=accordion-title>Drafts</div><div><a href=/4>D</a></div></div>\
         <div><h2>Forms</h2></div><div><h3><a href=/5>E</a></h3></div><p><b>Letters</b></p><a href=/6>F</a></main>",
    );
    let headings: Vec<_> = found.iter().map(|link| link.heading.as_deref().unwrap_or("none")).collect();
    assert_eq!(
        headings,
        ["none", "Policies", "Previous policies (archived)", "Policies", "Drafts", "Forms", "Letters"]
    );
}

#[test]
fn a_page_states_its_address_feeds_and_language() {
    let facts = read(
        "<html lang=en_gb><link rel=canonical href=/plans><link rel=alternate type=application/atom+xml href=/feed>\
         <link rel=alternate type=application/rss+xml title='Plans Comments Feed' href=/comments>",
    )
    .page
    .unwrap();
    assert_eq!(facts.canonical.as_deref(), Some("https://www.example.gov.uk/plans"));
    assert_eq!(facts.feeds, ["https://www.example.gov.uk/feed"]);
    assert_eq!(facts.language.as_deref(), Some("en-GB"));
    assert_eq!(read("<html lang='{{ lang }}'>").page.unwrap().language, None);
}

#[test]
fn the_licence_is_the_pages_own_and_not_a_photographs() {
    let by = "https://creativecommons.org/licenses/by-sa/4.0/";
    let ogl = "https://www.nationalarchives.gov.uk/doc/open-government-licence/version/3/";
    for (piece, licence) in [
        (format!("<footer>Under the <a href={ogl}>OGL</a></footer>"), Some("Open Government Licence v3.0")),
        (
            "<footer>Under the Open Government Licence v2.0.</footer>".into(),
            Some("Open Government Licence v2.0"),
        ),
        (format!("<link rel=license href={by}>"), Some("CC BY-SA 4.0")),
        ("<a rel=license href=/terms>Our terms of reuse</a>".into(), Some("Our terms of reuse")),
        (format!("<footer>Photo by Jo, <a href={by}>CC</a></footer>"), None),
    ] {
        let facts = read(&format!("<main><h1>Plans</h1></main>{piece}")).page.unwrap();
        assert_eq!(facts.licence.as_deref(), licence, "{piece}");
    }
}
