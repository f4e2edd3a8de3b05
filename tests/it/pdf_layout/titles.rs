//! Which words are a PDF's title.

use lopdf::{Object, dictionary};

use super::rows;
use crate::documents::{Pdf, bytes_of, extract, styled};

fn body() -> String {
    rows(&[72], 400, &["The school reviews each plan with the family at the end of every term."; 5])
}

fn title(stated: &str, pages: &[String]) -> Option<String> {
    let mut document = Pdf::new(pages).finish();
    let info = document.add_object(dictionary! { "Title" => Object::string_literal(stated) });
    document.trailer.set("Info", info);
    extract(&bytes_of(document)).title
}

/// A page that opens with these lines, each with its size and its height on the page.
fn cover(lines: &[(u32, u32, &str)]) -> [String; 1] {
    [lines.iter().map(|(size, y, text)| styled(&format!("/Bold {size}"), 72, *y, text)).collect::<String>()
        + &body()]
}

#[test]
fn a_title_on_lines_far_apart_is_whole_without_its_date() {
    let page = cover(&[
        (24, 200, "Supporting Pupils with"),
        (24, 254, "Medical Conditions"),
        (24, 308, "March 2026"),
    ]);
    assert_eq!(title("", &page).unwrap(), "Supporting Pupils with Medical Conditions");
}

#[test]
fn the_name_of_the_school_gives_way_to_the_name_of_the_document() {
    for size in [10, 28] {
        let page = cover(&[
            (size, 100, "Elm Primary School"),
            (size.min(18), 180, "Accessibility Plan"),
            (10, 220, "Approved on 1 May 2026"),
        ]);
        assert_eq!(title("", &page).unwrap(), "Accessibility Plan");
    }
}

#[test]
fn a_running_header_is_the_title_unless_there_is_a_cover() {
    let page = |heading: &str, size: u32| {
        styled("/Plain 9", 72, 40, "SEND Information Report") + &cover(&[(size, 200, heading)])[0]
    };
    let pages = |size| [page("Who we are", size), page("What we do", 13), page("Who to ask", 13)];
    assert_eq!(title("", &pages(13)).unwrap(), "SEND Information Report");
    assert_eq!(title("", &pages(30)).unwrap(), "Who we are");
}

#[test]
fn the_cover_beats_a_stated_title_with_another_name_or_year() {
    for size in [10, 24] {
        let page = cover(&[(size, 200, "Elm School SEND Policy 2026")]);
        for stale in ["Oak School SEND Policy 2026", "Elm School SEND Policy 2019", "Lettings"] {
            assert_eq!(title(stale, &page).unwrap(), "Elm School SEND Policy 2026", "{stale}");
        }
    }
}

#[test]
fn a_stated_title_that_the_cover_bears_out_is_kept() {
    let page = cover(&[(30, 200, "Home to school travel"), (16, 260, "Guidance for parents")]);
    let stated = "Home to school travel: guidance for parents";
    assert_eq!(title(stated, &page).unwrap(), stated);
}
