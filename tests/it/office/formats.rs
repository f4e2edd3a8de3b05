//! One document reads the same in every format that can hold it: all that is seen of it, and no more.

use std::process::Command;

use super::{WORD, convert, open_document, package, relationship};
use crate::documents::{Extracted, Pdf, extract, extract_file, saved, styled, zipped};

const SPACES: &str = r#"xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
    xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0" xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"
    xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
    xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"
    xmlns:field="urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0""#;

const STYLES: &str = r##"
    <style:style style:name="Struck" style:family="text"><style:text-properties style:text-line-through-style="solid"/></style:style>
    <style:style style:name="Hidden" style:family="text"><style:text-properties text:display="none"/></style:style>
    <style:style style:name="White" style:family="paragraph"><style:text-properties fo:color="#ffffff"/></style:style>
    <style:style style:name="Banner" style:family="paragraph">
      <style:paragraph-properties fo:background-color="#003366"/><style:text-properties fo:color="#ffffff"/></style:style>
    <style:style style:name="Blank" style:family="table-cell"><style:text-properties fo:color="#ffffff"/></style:style>
    <style:style style:name="Dark" style:family="table-cell">
      <style:table-cell-properties fo:background-color="#003366"/><style:text-properties fo:color="#ffffff"/></style:style>
    <style:style style:name="Away" style:family="table" style:master-page-name="Standard"><style:table-properties table:display="false"/></style:style>
    <style:style style:name="Marker" style:family="text"><style:text-properties fo:background-color="#000000" fo:color="#000000"/></style:style>
    <style:style style:name="Cover" style:family="paragraph"><style:text-properties fo:font-size="26pt"/></style:style>
    <style:style style:name="Patch" style:family="graphic">
      <style:graphic-properties draw:fill="solid" draw:fill-color="#ffffff" style:wrap="run-through" style:run-through="foreground"/></style:style>
    <style:style style:name="Outline" style:family="graphic">
      <style:graphic-properties draw:fill="none" style:wrap="run-through" style:run-through="foreground"/></style:style>
    <style:page-layout style:name="Page"/>
    <text:list-style style:name="L">
      <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="3"/>
      <text:list-level-style-number text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
    </text:list-style>"##;

/// Has LibreOffice save a document in each format, and checks what is read from each.
fn assert_read_in(formats: &[&str], kind: &str, body: &str, expected: &str) -> Vec<Extracted> {
    let flat = format!(
        r#"<?xml version="1.0"?><office:document {SPACES} office:mimetype="application/vnd.oasis.opendocument.{kind}">
        <office:automatic-styles>{STYLES}</office:automatic-styles><office:master-styles>
        <style:master-page style:name="Standard" style:page-layout-name="Page"><style:header><text:p>Oak School</text:p></style:header>
        <style:footer><text:p>Review in May<text:tab/>Page <text:page-number>1</text:page-number></text:p></style:footer></style:master-page>
        </office:master-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"#
    );
    let folder = tempfile::tempdir().unwrap();
    let original = folder.path().join("original").with_extension(formats[0]);
    std::fs::write(&original, flat).unwrap();
    let read = |format: &&str| {
        let read = extract_file(&convert(&original, format, folder.path()), |command| command);
        assert_eq!(read.text, expected, "{format}");
        read
    };
    formats[1..].iter().map(read).collect()
}

fn row(keys: &str, cells: &[(&str, &str)]) -> String {
    let cell = |(style, text): &(&str, &str)| {
        format!(
            r#"<table:table-cell table:style-name="{style}" office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    format!("<table:table-row {keys}>{}</table:table-row>", cells.iter().map(cell).collect::<String>())
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_document_reads_as_it_is_seen_in_every_format() {
    let columns = r#"<table:table-column table:number-columns-repeated="2"/>"#;
    let body = format!(
        r#"<text:p>Allow <text:span text:style-name="Struck">26</text:span>20 <text:span text:style-name="Hidden">or so </text:span>weeks:
        <text:a xlink:href="https://example.org/">apply</text:a>.</text:p>
        <text:p text:style-name="White">A note to the author.</text:p><text:p text:style-name="Banner">White on blue.</text:p>
        <text:list text:style-name="L"><text:list-item><text:p>Ask</text:p><text:list><text:list-item><text:p>by phone</text:p>
        </text:list-item></text:list></text:list-item><text:list-item><text:p>Wait</text:p></text:list-item></text:list>
        <table:table>{columns}<table:table-row><table:table-cell><text:p>Paid</text:p></table:table-cell><table:table-cell>
        <table:table>{columns}{}{}</table:table><text:p/></table:table-cell></table:table-row></table:table><text:p>End.</text:p>"#,
        row("", &[("", "A"), ("", "£20")]),
        row("", &[("", "B"), ("", "£45")]),
    );
    let expected = "Oak School\n\nAllow ~~26~~ 20 weeks: [apply](https://example.org/).\n\nWhite on blue.\n\n\
                    3. Ask\n   - (a) by phone\n4. Wait\n\n| Paid | A \\| £20; B \\| £45 |\n| --- | --- |\n\nEnd.\n\nReview in May";
    assert_read_in(&["fodt", "odt", "docx", "doc", "rtf"], "text", &body, expected);
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_cover_notes_and_shaded_or_merged_cells_read_the_same_in_every_format() {
    let body = format!(
        r#"<text:p text:style-name="Cover">Elm SEND</text:p><text:p text:style-name="Cover">Policy 2026</text:p>
        <text:p>Ask <text:span text:style-name="Marker">Jo Bloggs</text:span> first<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body><text:p>Or <text:span text:style-name="Hidden">do not </text:span>write.</text:p></text:note-body></text:note>.</text:p>
        <table:table><table:table-column table:number-columns-repeated="2"/>{}<table:table-row>
        <table:table-cell table:number-rows-spanned="2"><text:p>A</text:p></table:table-cell><table:table-cell><text:p>£20</text:p></table:table-cell>
        </table:table-row><table:table-row><table:covered-table-cell/><table:table-cell><text:p>£45</text:p>
        <text:p text:style-name="White">A note</text:p></table:table-cell></table:table-row></table:table><text:p/>"#,
        row("", &[("Dark", "Band"), ("Dark", "Sum")])
            .replace("<text:p>", r#"<text:p text:style-name="White">"#),
    );
    let expected = "Oak School\n\nElm SEND\n\nPolicy 2026\n\nAsk (redacted) first[^1].\n\n\
                    | Band | Sum |\n| --- | --- |\n| A | £20 |\n| A | £45 |\n\n[^1]: Or write.\n\nReview in May";
    for read in assert_read_in(&["fodt", "odt", "docx", "doc", "rtf"], "text", &body, expected) {
        assert_eq!(read.title.as_deref(), Some("Elm SEND Policy 2026"), "{read:?}");
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_white_box_over_the_text_is_reported_in_each_of_words_formats() {
    // LibreOffice's RTF does not say that a shape has no fill.
    let formats = ["fodt", "docx", "doc", "rtf"];
    for (style, formats, is_reported) in [("Patch", &formats[..], true), ("Outline", &formats[..3], false)] {
        let body = format!(
            r#"<text:p><draw:custom-shape text:anchor-type="paragraph" draw:style-name="{style}" svg:x="0cm" svg:y="0cm" svg:width="3cm"
            svg:height="1cm"><draw:enhanced-geometry draw:type="rectangle"/></draw:custom-shape>Ask Jo.</text:p>"#
        );
        let expected = "Oak School\n\nAsk Jo.\n\nReview in May";
        for read in assert_read_in(formats, "text", &body, expected) {
            assert_eq!(read.text_detail.iter().any(|it| it.contains("filled box")), is_reported, "{read:?}");
        }
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_doc_form_shows_which_boxes_are_ticked() {
    let [ticked, empty] = [true, false].map(|is_ticked| {
        format!(
            r#"<field:fieldmark text:name="{is_ticked}" field:type="vnd.oasis.opendocument.field.FORMCHECKBOX"><field:param
             field:name="Checkbox_Checked" field:value="{is_ticked}"/></field:fieldmark>"#
        )
    });
    let body = format!("<text:p>Bus {ticked}, taxi {empty}</text:p>");
    assert_read_in(&["fodt", "doc"], "text", &body, "Oak School\n\nBus ☒, taxi ☐\n\nReview in May");
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_sheet_reads_as_it_is_seen_in_every_format() {
    let rows = [
        row("", &[("Dark", "Band"), ("", "Code"), ("", "Wait")]),
        row(r#"table:visibility="collapse""#, &[("", "Old"), ("", "1"), ("", "9 weeks")]),
        row(
            "",
            &[("", "A"), ("", "2"), ("", r#"<text:span text:style-name="Struck">26</text:span>20 weeks"#)],
        ),
        row("", &[("", "B"), ("", "3"), ("Blank", "A note")]),
    ];
    let body = format!(
        r#"<table:table table:name="Rates"><table:table-column/><table:table-column table:visibility="collapse"/><table:table-column/>{}</table:table>
        <table:table table:name="Workings" table:style-name="Away"><table:table-column/>{}</table:table>"#,
        rows.concat(),
        rows[0]
    );
    let expected = "## Rates\n\n| Band | Wait |\n| --- | --- |\n| A | ~~26~~ 20 weeks |\n| B |  |";
    assert_read_in(&["fods", "ods", "xlsx", "xls"], "spreadsheet", &body, expected);
}

#[test]
fn hidden_sections_and_words_under_a_black_highlighter_are_left_out() {
    let odt = r#"<office:text><text:section text:display="none"><text:p>Draft</text:p></text:section><text:p>Shown.</text:p></office:text>"#;
    assert_eq!(extract(&open_document("text", odt.as_bytes())).text, "Shown.");
    let run = |keys: &str, text: &str| {
        format!(r#"<w:r><w:rPr>{keys}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
    };
    let runs =
        [run("", "Ask "), run(r#"<w:highlight w:val="black"/>"#, "Jo Bloggs"), run("", " first.")].concat();
    let docx = package(&[(
        "word/document.xml",
        &format!("<w:document {WORD}><w:body><w:p>{runs}</w:p></w:body></w:document>"),
    )]);
    let rtf = br"{\rtf1{\colortbl;\red0\green0\blue0;}Ask {\highlight1 Jo Bloggs} \v or \v0 first.\par}";
    for body in [&docx[..], rtf] {
        assert_eq!(extract(body).text, "Ask (redacted) first.");
    }
}

#[test]
fn a_style_that_is_tied_to_a_level_of_a_list_gives_that_level() {
    let level = |level: usize, style: &str, pattern: &str| {
        format!(
            r#"<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:pStyle w:val="{style}"/><w:lvlText w:val="{pattern}"/></w:lvl>"#
        )
    };
    let numbering = format!(
        r#"<w:numbering {WORD}><w:abstractNum w:abstractNumId="0">{}{}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>"#,
        level(0, "Rule", "%1."),
        level(1, "Clause", "%1.%2")
    );
    let names = ["Rule", "Clause"];
    let styles = names.map(|name| format!(r#"<w:style w:type="paragraph" w:styleId="{name}"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>"#));
    let body = names.map(|name| {
        format!(r#"<w:p><w:pPr><w:pStyle w:val="{name}"/></w:pPr><w:r><w:t>{name}</w:t></w:r></w:p>"#)
    });
    let read = extract(&package(&[
        ("word/document.xml", &format!("<w:document {WORD}><w:body>{}</w:body></w:document>", body.concat())),
        (
            "word/_rels/document.xml.rels",
            &relationships(&[("numbering", "numbering.xml"), ("styles", "styles.xml")]),
        ),
        ("word/numbering.xml", &numbering),
        ("word/styles.xml", &format!("<w:styles {WORD}>{}</w:styles>", styles.concat())),
    ]));
    assert_eq!(read.text, "1. Rule\n   - 1.1 Clause");
}

/// Each has its kind for its id.
fn relationships(targets: &[(&str, &str)]) -> String {
    let one = |(kind, target): &(&str, &str)| {
        format!(
            r#"<Relationship Id="{kind}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    format!("<Relationships>{}</Relationships>", targets.iter().map(one).collect::<String>())
}

fn fill(colour: &str) -> String {
    format!(r#"<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>"#)
}

/// A square that is 20 points wide, and begins `x` points across.
fn shape(keys: &str, x: i32, background: &str, ink: &str, text: &str) -> String {
    format!(
        r#"<p:sp><p:nvSpPr><p:cNvPr id="2" name="Box" {keys}/></p:nvSpPr><p:spPr><a:xfrm><a:off x="{}" y="0"/><a:ext cx="254000" cy="254000"/></a:xfrm>
        <a:prstGeom prst="rect"/>{background}</p:spPr><p:txBody><a:p><a:r><a:rPr>{ink}</a:rPr><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"#,
        x * 12_700
    )
}

fn slide(shapes: &[String]) -> Extracted {
    let spaces = r#"xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
        xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;
    let main = format!(
        r#"<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="r"/></p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/></p:presentation>"#
    );
    extract(&package(&[
        ("ppt/presentation.xml", &main),
        ("ppt/_rels/presentation.xml.rels", &relationship("slide", "slide.xml")),
        (
            "ppt/slide.xml",
            &format!("<p:sld {spaces}><p:cSld><p:spTree>{}</p:spTree></p:cSld></p:sld>", shapes.concat()),
        ),
    ]))
}

#[test]
fn shapes_that_an_audience_cannot_see_are_left_out() {
    let of_theme = r#"</p:spPr><p:style><a:fillRef idx="1"/></p:style>"#;
    let read = slide(&[
        shape(r#"hidden="1""#, 0, "", "", "Hidden"),
        shape("", 2000, "", "", "Off the slide"),
        shape("", 100, "", &fill("FFFFFF"), "White"),
        shape("", 200, "", "", "Covered"),
        shape("", 200, &fill("003366"), &fill("FFFFFF"), "Shown."),
        shape(r#"hidden="1""#, 200, &fill("000000"), "", ""),
        shape("", 300, "", "", "Under a shape in the theme's colour"),
        shape("", 300, "", "", "").replace("</p:spPr>", of_theme),
        shape(
            "",
            400,
            "",
            &fill("000000").replace("/>", r#"><a:alpha val="0"/></a:srgbClr>"#),
            "Transparent",
        ),
    ]);
    assert_eq!((&*read.text, read.text_detail), ("Shown.", None));
}

#[test]
fn a_box_over_part_of_a_slides_text_is_reported() {
    let (words, patch) = (shape("", 0, "", "", "Ask Jo."), |x| shape("", x, &fill("000000"), "", ""));
    slide(&[words.clone(), patch(10)]).assert_status("ok", "filled box");
    assert_eq!(slide(&[words.clone(), patch(100)]).text_detail, None, "it is beside the words");
    assert_eq!(slide(&[patch(10), words]).text_detail, None, "it is behind the words");
}

#[test]
fn values_may_have_any_usual_separator_and_a_title() {
    let table = "| Band | Amount |\n| --- | --- |\n| A | 1,200 |";
    for (csv, title) in [
        ("Band;Amount\nA;1,200\n", ""),
        ("Band\tAmount\r\nA\t1,200\r\n", ""),
        ("\u{feff}sep=|\r\nBand|Amount\r\nA|1,200", ""),
        ("Top-ups, by band\n\nBand,Amount\nA,\"1,200\"\n", "Top-ups, by band\n\n"),
        ("Top-ups,\nBand,Amount\nA,\"1,200\"\n", "Top-ups\n\n"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("bands.csv");
        std::fs::write(&file, csv).unwrap();
        assert_eq!(extract_file(&file, |command| command).text, format!("{title}{table}"), "{csv}");
    }
}

#[test]
#[ignore = "needs tesseract, and pdftoppm to make the picture"]
fn a_picture_of_text_is_read_as_far_as_it_is_shown() {
    let (shown, cropped) =
        ("The council must answer within six weeks.", "Nobody was meant to see this second line.");
    let typed = saved(
        &Pdf::new(&[styled("/Plain 12", 10, 30, shown) + &styled("/Plain 12", 10, 80, cropped)]).bytes(),
    );
    let picture = Command::new("pdftoppm")
        .args(["-png", "-r", "216", "-W", "900", "-H", "300"])
        .arg(typed.path())
        .output()
        .unwrap()
        .stdout;
    let document = format!(
        r#"<w:document {WORD} xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><w:body><w:p><w:r><w:drawing>
        <wp:inline><wp:extent cx="3000000" cy="500000"/><wp:docPr id="1" descr="Our letter"/><a:graphic><a:graphicData><pic:pic><pic:blipFill>
        <a:blip r:embed="r"/><a:srcRect b="50000"/></pic:blipFill></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p></w:body></w:document>"#
    );
    let file = saved(&zipped(&[
        ("[Content_Types].xml", b"<Types/>"),
        ("_rels/.rels", relationship("officeDocument", "word/document.xml").as_bytes()),
        ("word/_rels/document.xml.rels", relationship("image", "letter.png").as_bytes()),
        ("word/document.xml", document.as_bytes()),
        ("word/letter.png", &picture),
    ]));
    let read = extract_file(file.path(), |command| command);
    read.assert_status("ocr", "OCR read 1 picture");
    assert_eq!(read.text, format!("(Image: Our letter)\n\n{shown}"));
    let unread = extract_file(file.path(), |command| command.env("PATH", "/nowhere"));
    unread.assert_status("no_text_layer", "any words in 1 picture are missing: install tesseract");
}
