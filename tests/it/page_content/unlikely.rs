//! Blocks that no rule knows by name or wording, and pictures that are links.

use gleaner::extract::{Style, html};

use crate::pages::{ADVICE, markdown, read};

const STORY: &str =
    "The choir sang in the town hall on Friday, and the audience asked to hear the last song twice.";

fn article() -> String {
    let paragraph = |n| format!("<p>Part {n}. {STORY} {STORY}</p>");
    format!("<h1>Concert</h1><div>{}</div>", (0..20).map(paragraph).collect::<String>())
}

/// A strip of tiles with generated class names, and one more thing in the midst of them.
fn strip(among: &str) -> String {
    let tile = |n| {
        format!("<div class=x1><a href=/{n}><div>BOILER tile {n}</div></a><div>Bins and roads</div></div>")
    };
    let tiles = |from| (from..from + 4).map(tile).collect::<String>();
    format!("<div class=x2><div class=x3>{}<div class=x1>{among}</div>{}</div></div>", tiles(0), tiles(4))
}

#[test]
fn a_nameless_strip_after_an_article_is_left_out_but_its_links_are_found() {
    let page = article() + &strip("");
    assert_eq!(markdown(&page), markdown(&article()));
    assert_eq!(read(&format!("<main>{page}</main>")).page.unwrap().links.len(), 8);
}

#[test]
fn the_same_strip_is_the_content_of_a_hub() {
    let text = markdown(&format!("<h1>Services</h1><p>{ADVICE}</p>{}", strip("")));
    assert_eq!(text.matches("BOILER").count(), 8);
}

#[test]
fn a_page_of_guidance_keeps_it_too() {
    let text = markdown(&(article().replace(STORY, ADVICE) + &strip("")));
    assert_eq!(text.matches("BOILER").count(), 8);
}

#[test]
fn what_a_family_needs_stays_in_the_midst_of_such_a_strip() {
    for piece in [
        "<div>MARK</div><a href=/form.pdf>Form</a>",
        "<div>MARK</div><div>01632 960 123</div>",
        "<h3>MARK</h3><div>Appeal by 3 May</div>",
        "<a href=https://charity.example/>MARK</a>",
        "<ul><li>MARK</ul>",
        "<div class=accordion><div>MARK</div></div>",
        "<table><tr><td>Band<td>MARK<tr><td>A<td>2</table>",
        "<div>Last updated</div><div>MARK</div>",
    ] {
        assert!(markdown(&(article() + &strip(piece))).contains("MARK"), "{piece}");
    }
}

#[test]
fn a_picture_is_named_only_where_no_words_name_its_link() {
    let card =
        |words| markdown(&format!("<a href=/bus><img alt='School buses'></a><p><a href=/bus>{words}</a>"));
    assert_eq!(card("Transport"), "[Transport](https://www.example.gov.uk/bus)");
    assert!(card("Read more").contains("[School buses]"));
}

#[test]
fn plain_text_names_the_pictures_of_a_hub_and_of_documents_only() {
    let url = "https://www.example.gov.uk/".parse().unwrap();
    let plain = |before: &str| {
        let page = format!(
            "<main>{before}<p><a href=/bus><img alt=Buses></a><p><a href=/a.pdf><img alt=Policy></a>"
        );
        html::read(page.as_bytes(), &url, None, Style::Plain).text
    };
    assert!(plain("<h1>Services</h1>").ends_with("Buses\n\nPolicy\n"));
    assert!(plain(&article()).ends_with("song twice.\n\nPolicy\n"));
}
