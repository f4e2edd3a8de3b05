//! What a `.docx` file hides, and its title.

use super::{WORD, package, relationship};
use crate::documents::{Extracted, extract, zipped};

fn document(body: &str) -> String {
    let spaces = r#"xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" xmlns:v="urn:schemas-microsoft-com:vml"
        xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"
        xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"
        xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main""#;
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
        row(r#"<w:trHeight w:val="1" w:hRule="exact"/>"#, &unseen),
        row("", &paragraph(r#"<w:color w:val="FFFFFF"/>"#, "Unseen")),
    ] {
        let body = document(&(hidden.clone() + &paragraph("", "Shown.")));
        assert_eq!(extract(&package(&[("word/document.xml", &body)])).text, "Shown.", "{hidden}");
    }
}

#[test]
fn solid_shading_hides_only_text_of_its_own_colour() {
    let shaded = |ink: &str, text: &str| {
        paragraph(
            &format!(r#"<w:color w:val="{ink}"/><w:shd w:val="solid" w:color="000000" w:fill="auto"/>"#),
            text,
        )
    };
    let body = document(
        &[shaded("000000", "Unseen"), shaded("FFFFFF", "White"), shaded("auto", "Automatic")].concat(),
    );
    assert_eq!(extract(&package(&[("word/document.xml", &body)])).text, "(redacted)\n\nWhite\n\nAutomatic");
}

#[test]
fn black_shading_hides_text_that_a_style_makes_black_but_not_text_of_no_set_colour() {
    let styles = format!(
        r#"<w:styles {WORD}><w:style w:type="character" w:styleId="Black"><w:rPr><w:color w:val="000000"/></w:rPr></w:style></w:styles>"#
    );
    for shading in
        [r#"w:val="clear" w:fill="000000""#, r#"w:val="clear" w:fill="1F1F1F""#, r#"w:val="solid""#]
    {
        let shaded = |style: &str, text| paragraph(&format!("{style}<w:shd {shading}/>"), text);
        let body =
            document(&(shaded(r#"<w:rStyle w:val="Black"/>"#, "Unseen") + &shaded("", "Turned white")));
        let parts = [
            ("word/document.xml", body.as_str()),
            ("word/_rels/document.xml.rels", &relationship("styles", "styles.xml")),
            ("word/styles.xml", &styles),
        ];
        assert_eq!(extract(&package(&parts)).text, "(redacted)\n\nTurned white", "{shading}");
    }
}

#[test]
fn a_style_shades_or_highlights_as_the_run_itself_would() {
    for (marking, seen) in [
        (r#"<w:shd w:val="clear" w:fill="000000"/>"#, "Marked"),
        (r#"<w:shd w:val="solid"/>"#, "Marked"),
        (r#"<w:highlight w:val="black"/>"#, "(redacted)"),
    ] {
        let styles = format!(
            r#"<w:styles {WORD}><w:style w:type="character" w:styleId="Dark"><w:rPr>{marking}</w:rPr></w:style></w:styles>"#
        );
        let styled = |own: &str, text| paragraph(&format!(r#"<w:rStyle w:val="Dark"/>{own}"#), text);
        let runs = [
            styled("", "Marked"),
            styled(r#"<w:color w:val="000000"/>"#, "Unseen"),
            styled(r#"<w:color w:val="000000"/><w:highlight w:val="yellow"/>"#, "Yellow"),
            styled(r#"<w:highlight w:val="black"/>"#, "Unseen"),
            styled(r#"<w:highlight w:val="none"/>"#, "Lifted"),
        ];
        let body = document(&runs.concat());
        let parts = [
            ("word/document.xml", body.as_str()),
            ("word/_rels/document.xml.rels", &relationship("styles", "styles.xml")),
            ("word/styles.xml", &styles),
        ];
        assert_eq!(
            extract(&package(&parts)).text,
            format!("{seen}\n\n(redacted)\n\nYellow\n\n(redacted)\n\nLifted"),
            "{marking}"
        );
    }
}

#[test]
fn a_highlighter_covers_shading() {
    let marked = |highlight: &str, fill: &str, text: &str| {
        let shading = format!(r#"<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>"#);
        paragraph(&format!(r#"<w:color w:val="222222"/><w:highlight w:val="{highlight}"/>{shading}"#), text)
    };
    let runs = [
        marked("black", "FFFFFF", "Unseen"),
        marked("yellow", "000000", "Marked"),
        marked("none", "000000", "Unseen"),
    ];
    let body = document(&runs.concat());
    assert_eq!(extract(&package(&[("word/document.xml", &body)])).text, "(redacted)\n\nMarked\n\n(redacted)");
}

#[test]
fn a_low_row_that_grows_to_fit_its_text_is_read() {
    let row = format!(r#"<w:trPr><w:trHeight w:val="1"/></w:trPr><w:tc>{}</w:tc>"#, paragraph("", "Shown."));
    let body = document(&format!("<w:tbl><w:tr>{row}</w:tr></w:tbl>{}", paragraph("<w:vanish/>", "Unseen")));
    assert_eq!(extract(&package(&[("word/document.xml", &body)])).text, "Shown.");
}

const WHITE: &str = r#"<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>"#;

/// A run with a square shape. One with no `fill` of its own is filled from the theme.
fn square(layer: u32, corner: u32, side: u32, fill: &str, words: &str) -> String {
    let [across, down] = ["H", "V"].map(|axis| {
        format!(r#"<wp:position{axis} relativeFrom="page"><wp:posOffset>{corner}</wp:posOffset></wp:position{axis}>"#)
    });
    format!(
        r#"<w:r><w:drawing><wp:anchor behindDoc="0" relativeHeight="{layer}">{across}{down}<wp:extent cx="{side}" cy="{side}"/>
        <a:graphic><a:graphicData><wps:wsp><wps:spPr><a:prstGeom prst="rect"/>{fill}</wps:spPr><wps:style><a:fillRef idx="1"/></wps:style>
        <wps:txbx><w:txbxContent>{}</w:txbxContent></wps:txbx></wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></w:r>"#,
        paragraph("", words)
    )
}

fn with_shapes(runs: &str) -> Extracted {
    let body = format!("<w:p>{runs}</w:p>{}", paragraph("", "Shown."));
    extract(&package(&[("word/document.xml", &document(&body))]))
}

#[test]
fn a_filled_box_of_any_colour_over_the_text_is_reported() {
    let of_word_2007 =
        r#"<w:r><w:pict><v:rect style="position:absolute;width:90pt;height:14pt"/></w:pict></w:r>"#;
    for shape in [&square(1, 0, 180_000, WHITE, ""), &square(1, 0, 180_000, "", ""), of_word_2007] {
        with_shapes(shape).assert_status("ok", "filled box");
    }
    let glass = WHITE.replace("/>", r#"><a:alpha val="40000"/></a:srgbClr>"#);
    for harmless in [
        square(1, 0, 20_000, WHITE, ""),
        square(1, 0, 180_000, "<a:noFill/>", ""),
        square(1, 0, 180_000, &glass, ""),
        square(1, 0, 180_000, WHITE, "A caption"),
        square(1, 0, 180_000, WHITE, "").replace(r#"behindDoc="0""#, r#"behindDoc="1""#),
        of_word_2007.replace("/>", r#" filled="f"/>"#),
    ] {
        assert_eq!(with_shapes(&harmless).text_detail, None, "{harmless}");
    }
}

#[test]
fn a_text_box_is_left_out_only_if_a_rectangle_covers_all_of_it() {
    let text = |cover: String| with_shapes(&(square(2, 100_000, 200_000, "", "Boxed.") + &cover)).text;
    assert_eq!(text(square(3, 0, 400_000, WHITE, "")), "Shown.");
    for cover in [
        square(1, 0, 400_000, WHITE, ""),
        square(3, 0, 200_000, WHITE, ""),
        square(3, 0, 400_000, "<a:noFill/>", ""),
        square(3, 0, 400_000, WHITE, "").replace("\"page\"", "\"margin\""),
    ] {
        assert_eq!(text(cover.clone()), "Boxed.\n\nShown.", "{cover}");
    }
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
