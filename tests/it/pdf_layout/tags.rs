//! A file's own tags, which are believed where the page agrees with them.

use lopdf::{Dictionary, Object, dictionary};

use super::table_rows;
use crate::documents::{Pdf, bytes_of, extract, line};

/// The Markdown of a page of marked texts, numbered from 0, under a tree of tags.
fn read(texts: &[(u32, u32, &str)], tags: Vec<Object>) -> String {
    let mark = |(mcid, &(x, y, text))| format!("/P <</MCID {mcid}>> BDC {} EMC\n", line(x, y, text));
    let mut document = Pdf::new(&[texts.iter().enumerate().map(mark).collect::<String>()]).finish();
    let page = document.page_iter().next().unwrap();
    let whole = document.new_object_id();
    // It lists itself among its children, as a damaged file may.
    let children: Vec<Object> = tags.into_iter().chain([whole.into()]).collect();
    document.objects.insert(whole, dictionary! { "S" => "Document", "Pg" => page, "K" => children }.into());
    let root: Dictionary = dictionary! { "K" => whole, "RoleMap" => dictionary! { "Subhead" => "H2" } };
    document.catalog_mut().unwrap().set("StructTreeRoot", root);
    extract(&bytes_of(document)).text
}

fn tag(kind: &str, children: impl IntoIterator<Item = impl Into<Object>>) -> Object {
    dictionary! { "S" => kind, "K" => children.into_iter().map(Into::into).collect::<Vec<Object>>() }.into()
}

fn table(rows: &[&[i64]]) -> Vec<Object> {
    vec![tag("Table", rows.iter().map(|row| tag("TR", row.iter().map(|&mcid| tag("TD", [mcid])))))]
}

const CONTACTS: [(u32, u32, &str); 4] =
    [(72, 200, "Role"), (200, 200, "Name"), (72, 260, "SENCO"), (200, 260, "Office")];

#[test]
fn tags_show_a_table_that_the_layout_alone_does_not() {
    assert_eq!(table_rows(&read(&CONTACTS, table(&[&[0, 1], &[2, 3]]))), ["Role|Name", "SENCO|Office"]);
    assert!(!read(&CONTACTS, Vec::new()).contains('|'));
}

#[test]
fn tags_that_the_page_contradicts_change_nothing() {
    for rows in [[&[0, 2][..], &[1, 3]], [&[2, 3], &[0, 1]], [&[0, 1], &[3, 2]]] {
        assert_eq!(read(&CONTACTS, table(&rows)), read(&CONTACTS, Vec::new()), "{rows:?}");
    }
}

#[test]
fn a_tagged_heading_need_not_stand_out_but_a_paragraph_is_never_one() {
    let sentence = "Any parent may ask the council to assess the needs of their child at any time.";
    let text =
        read(&[(72, 200, "Who can ask"), (72, 212, sentence)], vec![tag("Subhead", [0]), tag("H1", [1])]);
    assert_eq!(text, format!("# Who can ask\n\n{sentence}"));
}

#[test]
fn tags_that_make_a_row_of_each_line_change_nothing() {
    let lines = [(72, 200, "Travel to"), (200, 200, "Ask the"), (72, 212, "school"), (200, 212, "council")];
    assert_eq!(read(&lines, table(&[&[0, 1], &[2, 3]])), read(&lines, Vec::new()));
}

#[test]
fn headings_on_different_pages_may_share_one_list_of_marks() {
    let page = |heading| {
        format!(
            "/H1 <</MCID 0>> BDC {} EMC\n{}",
            line(72, 200, heading),
            line(72, 212, &format!("{heading} is explained here."))
        )
    };
    let mut document = Pdf::new(&[page("Transport"), page("Mediation")]).finish();
    let marks = document.add_object(vec![Object::from(0)]);
    let heading = |page| dictionary! { "S" => "H1", "Pg" => page, "K" => marks }.into();
    let headings: Vec<Object> = document.page_iter().map(heading).collect();
    document.catalog_mut().unwrap().set("StructTreeRoot", dictionary! { "K" => headings });
    let text = extract(&bytes_of(document)).text;
    assert!(text.contains("# Transport\n") && text.contains("# Mediation\n"), "{text}");
}
