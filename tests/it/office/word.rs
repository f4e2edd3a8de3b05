//! What a `.docx` file hides, and its title.

use super::{WORD, package, relationship};
use crate::documents::{Extracted, extract, zipped};

fn document(body: &str) -> String {
    let spaces = r#"xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" xmlns:v="urn:schemas-microsoft-com:vml""#;
    format!("<w:document {WORD} {spaces}><w:body>{body}</w:body></w:document>")
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p><w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r></w:p>")
}

#[test]
fn what_word_does_not_show_is_left_out() {
    let unseen = paragraph("", "Unseen");
    let text_box = |run: &str, style: &str| {
        format!(
            r#"<w:p><w:r><w:rPr>{run}</w:rPr><w:pict><v:shape style="{style}"><v:textbox><w:txbxContent>{unseen}</w:txbxContent></v:textbox></v:shape></w:pict></w:r></w:p>"#
        )
    };
    let row = |own: &str, cell: &str| {
        format!("<w:tbl><w:tr><w:trPr>{own}</w:trPr><w:tc>{cell}</w:tc></w:tr></w:tbl>")
    };
    for hidden in [
        paragraph("<w14:textFill><w14:noFill/></w14:textFill>", "Unseen"),
        paragraph(r#"<w:sz w:val="1"/>"#, "Unseen"),
        text_box("<w:vanish/>", ""),
        text_box("", "visibility:hidden"),
        row(r#"<w:del w:id="1"/>"#, &unseen),
        row("", &paragraph(r#"<w:color w:val="FFFFFF"/>"#, "Unseen")),
    ] {
        let body = document(&(hidden.clone() + &paragraph("", "Shown.")));
        assert_eq!(extract(&package(&[("word/document.xml", &body)])).text, "Shown.", "{hidden}");
    }
}

#[test]
fn a_black_box_over_the_text_is_reported() {
    let drawn = |colour: &str, height: u32| {
        let shape = format!(
            r#"<w:p><w:r><w:drawing><wp:anchor behindDoc="0"><wp:extent cx="900000" cy="{height}"/><wps:wsp><wps:spPr>
            <a:solidFill><a:srgbClr val="{colour}"/></a:solidFill></wps:spPr><wps:bodyPr/></wps:wsp></wp:anchor></w:drawing></w:r></w:p>"#
        );
        extract(&package(&[("word/document.xml", &document(&(shape + &paragraph("", "Ask Jo."))))]))
    };
    drawn("000000", 180_000).assert_status("ok", "black box");
    assert_eq!([drawn("000000", 20_000).text_detail, drawn("FFFF00", 180_000).text_detail], [None, None]);
}

fn titled(stated: &str, body: &str) -> Extracted {
    let core = r#"<Relationship Id="c" Target="core.xml"
        Type="http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties"/></Relationships>"#;
    let properties = format!(
        r#"<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{stated}</dc:title></cp:coreProperties>"#
    );
    extract(&zipped(&[
        ("[Content_Types].xml", b"<Types/>"),
        (
            "_rels/.rels",
            relationship("officeDocument", "word/document.xml").replace("</Relationships>", core).as_bytes(),
        ),
        ("core.xml", properties.as_bytes()),
        ("word/document.xml", document(body).as_bytes()),
    ]))
}

#[test]
fn the_cover_beats_a_stated_title_only_if_that_is_stale() {
    let cover = ["Elm Primary School", "Accessibility", "Plan 2026"]
        .map(|line| paragraph(r#"<w:sz w:val="52"/>"#, line))
        .concat();
    for (stated, expected) in [
        ("", "Accessibility Plan 2026"),
        ("Birch School Accessibility Plan", "Accessibility Plan 2026"),
        ("Elm Accessibility Plan", "Elm Accessibility Plan"),
    ] {
        assert_eq!(titled(stated, &cover).title.as_deref(), Some(expected));
    }
}

#[test]
fn the_heading_of_a_section_does_not_beat_a_stated_title() {
    let body = paragraph("<w:b/>", "Our aims") + &paragraph("", "Every pupil is included.");
    assert_eq!(titled("Inclusion at Elm", &body).title.as_deref(), Some("Inclusion at Elm"));
}
