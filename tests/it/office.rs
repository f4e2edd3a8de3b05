//! Word, OpenDocument, RTF and the other formats that are not PDF.

mod bundles;
mod formats;
mod rich_text;
mod word;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use gleaner::extract::MediaType;

use crate::documents::{assert_read_soundly, extract, extract_file, mutated, zipped};
use crate::shared;

fn open_document(kind: &str, body: &[u8]) -> Vec<u8> {
    let declared = format!("application/vnd.oasis.opendocument.{kind}");
    zipped(&[("mimetype", declared.as_bytes()), ("content.xml", body)])
}

const ODT: &str = r#"<office:text>
    <text:list-style style:name="L">
      <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
      <text:list-level-style-number text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
    </text:list-style>
    <text:h text:outline-level="2">Health &amp; care</text:h>
    <text:p>Within<text:s/>20<text:note><text:note-citation>i</text:note-citation>
      <text:note-body><text:p>Section 36.</text:p></text:note-body></text:note> weeks<office:annotation>
      <text:p>Check this</text:p></office:annotation>: <text:a xlink:href="https://example.org/">apply</text:a></text:p>
    <text:list text:style-name="L"><text:list-item><text:p>Ask</text:p>
      <text:list><text:list-item><text:p>by phone</text:p></text:list-item></text:list>
    </text:list-item></text:list>
    <table:table><table:table-row>
      <table:table-cell table:number-rows-spanned="2"><text:p>Primary</text:p></table:table-cell>
      <table:table-cell><text:p>Apply</text:p></table:table-cell>
    </table:table-row><table:table-row>
      <table:covered-table-cell/><table:table-cell><text:p>Appeal</text:p></table:table-cell>
    </table:table-row></table:table>
    </office:text>"#;

const RTF: &str = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\*\generator Writer;}\pard\outlinelevel0 Fees\par
\pard It is \'a320{\super 1} in Gw\u375?r\par\intbl Band\cell Cost\cell\row\intbl A\cell 5\cell\row\pard End\par}";

#[test]
fn open_document_text_keeps_its_structure_and_drops_comments() {
    assert_eq!(
        extract(&open_document("text", ODT.as_bytes())).text,
        "## Health & care\n\nWithin 20[^1] weeks: [apply](https://example.org/)\n\n1. Ask\n   - (a) by phone\n\n\
         | Primary | Apply |\n| --- | --- |\n| Primary | Appeal |\n\n[^1]: Section 36."
    );
}

#[test]
fn the_empty_expanse_of_a_sheet_costs_nothing() {
    let sheet = r#"<office:spreadsheet><table:table table:name="Places"><table:table-row>
        <table:table-cell table:number-columns-repeated="2"><text:p>8</text:p></table:table-cell></table:table-row>
        <table:table-row table:number-rows-repeated="1048575"><table:table-cell table:number-columns-repeated="16384"/>
        </table:table-row></table:table></office:spreadsheet>"#;
    assert_eq!(
        extract(&open_document("spreadsheet", sheet.as_bytes())).text,
        "## Places\n\n| 8 | 8 |\n| --- | --- |"
    );
}

const WORD: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main""#;

fn relationship(kind: &str, target: &str) -> String {
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r"
            Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
    )
}

#[test]
fn word_clauses_are_numbered_from_their_headings() {
    let paragraph = |level: usize, text: &str| {
        let outline = if level == 0 { r#"<w:outlineLvl w:val="0"/>"# } else { "" };
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>{outline}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"#
        )
    };
    let level = |level: usize, pattern: &str| {
        format!(
            r#"<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{pattern}"/></w:lvl>"#
        )
    };
    let body = [(0, "Aims"), (1, "Include."), (0, "Scope"), (1, "Include.")]
        .map(|(level, text)| paragraph(level, text))
        .concat();
    let numbering = format!(
        r#"<w:numbering {WORD}><w:abstractNum w:abstractNumId="0">{}{}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>"#,
        level(0, "%1."),
        level(1, "%1.%2")
    );
    let read = extract(&zipped(&[
        (
            "[Content_Types].xml",
            br#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>"#,
        ),
        ("_rels/.rels", relationship("officeDocument", "word/document.xml").as_bytes()),
        ("word/_rels/document.xml.rels", relationship("numbering", "numbering.xml").as_bytes()),
        ("word/document.xml", format!("<w:document {WORD}><w:body>{body}</w:body></w:document>").as_bytes()),
        ("word/numbering.xml", numbering.as_bytes()),
    ]));
    assert_eq!(read.text, "# 1. Aims\n\n- 1.1 Include.\n\n# 2. Scope\n\n- 2.1 Include.", "{read:?}");
}

#[test]
fn rich_text_is_read_whatever_the_file_is_called() {
    let read = extract(RTF.as_bytes());
    assert_eq!(read.media_type, "application/rtf");
    assert_eq!(read.text, "# Fees\n\nIt is £20¹ in Gwŷr\n\n| Band | Cost |\n| --- | --- |\n| A | 5 |\n\nEnd");
}

#[test]
fn files_that_cannot_be_read_say_why() {
    let deep = "<text:section>".repeat(5000);
    extract(&open_document("text", deep.as_bytes()))
        .assert_status("unreadable", "nested deeper than the limit");
    extract(format!("{{\\rtf1{}", "{".repeat(5000)).as_bytes())
        .assert_status("unreadable", "nested deeper than the limit");
    extract(&zipped(&[("word/document.xml", b"<w:doc")])).assert_status("unreadable", "");
    extract(&open_document("text", b"<office:text/>")).assert_status("no_text_layer", "no text");
    let locked = zipped(&[("content.xml", b"x"), ("META-INF/manifest.xml", b"<manifest:encryption-data/>")]);
    extract(&locked).assert_status("encrypted", "password");
}

#[test]
fn a_docx_with_a_password_says_so() {
    const END: u32 = 0xffff_fffe;
    // Office wraps such a file in its old container. This one has a header, a table of sectors and a directory.
    let mut file = vec![0; 3 * 512];
    let mut put = |at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
    let numbers = |numbers: &[u32]| numbers.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    put(0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
    put(24, &numbers(&[0x3_003e, 0x9_fffe, 6, 0, 0, 1, 1, 0, 4096, END, 0, END, 0, 0]));
    put(80, &[0xff; 944]);
    put(512, &numbers(&[END - 1, END]));
    for (at, name, kind, child) in [(1024, "Root Entry", 5, 1), (1152, "EncryptedPackage", 2, u32::MAX)] {
        put(at, &name.bytes().flat_map(|letter| [letter, 0]).collect::<Vec<_>>());
        put(at + 64, &numbers(&[kind << 16 | (name.len() as u32 * 2 + 2), u32::MAX, u32::MAX, child]));
        put(at + 116, &numbers(&[END]));
    }
    extract(&file).assert_status("encrypted", "password");
}

#[test]
fn no_mutation_of_a_file_breaks_our_parsers() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1000 {
        assert_read_soundly(mutated(RTF.as_bytes(), &mut random), MediaType::Rtf);
        assert_read_soundly(open_document("text", &mutated(ODT.as_bytes(), &mut random)), MediaType::Odt);
    }
}

fn convert(file: &Path, format: &str, into: &Path) -> std::path::PathBuf {
    let profile = format!("-env:UserInstallation=file://{}/profile", into.display());
    let arguments = [&profile, "--headless", "--convert-to", format, "--outdir"];
    assert!(Command::new("soffice").args(arguments).args([into, file]).output().unwrap().status.success());
    into.join(file.file_name().unwrap()).with_extension(format)
}

#[test]
#[ignore = "needs the samples and LibreOffice"]
fn every_word_that_libreoffice_finds_in_the_samples_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let words = |text: &str| {
        text.split(|it: char| !it.is_alphabetic()).map(str::to_lowercase).collect::<BTreeSet<_>>()
    };
    for entry in shared("samples/office").read_dir().unwrap() {
        let sample = entry.unwrap().path();
        let expected = words(&std::fs::read_to_string(convert(&sample, "txt", folder.path())).unwrap());
        for file in [convert(&sample, "odt", folder.path()), sample] {
            let read = words(&extract_file(&file, |command| command).text);
            assert_eq!(expected.difference(&read).collect::<Vec<_>>(), [""; 0], "{file:?}");
        }
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_table_reads_the_same_in_every_format_of_sheet() {
    let folder = tempfile::tempdir().unwrap();
    let original = folder.path().join("Places.csv");
    std::fs::write(&original, "School,Opens\n\"Oak, Lower\",2027-01-04\n").unwrap();
    let table = "| School | Opens |\n| --- | --- |\n| Oak, Lower | 2027-01-04 |";
    assert_eq!(extract_file(&original, |command| command).text, table);
    for format in ["xlsx", "xls", "ods"] {
        let read = extract_file(&convert(&original, format, folder.path()), |command| command);
        assert_eq!(read.text, format!("## Places\n\n{table}"), "{format}");
    }
}

/// A Microsoft file, of its main part and any others.
fn package(parts: &[(&str, &str)]) -> Vec<u8> {
    let types = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>"#;
    let main = relationship("officeDocument", parts[0].0);
    let frame = [("[Content_Types].xml", types), ("_rels/.rels", &main)];
    zipped(&frame.iter().chain(parts).map(|(name, xml)| (*name, xml.as_bytes())).collect::<Vec<_>>())
}

#[test]
fn a_word_row_that_starts_late_keeps_its_column_and_its_tick() {
    let cell = |font: &str, text: &str| {
        format!(
            r#"<w:tc><w:p><w:r><w:rPr><w:rFonts w:ascii="{font}" w:hAnsi="{font}"/></w:rPr><w:t>{text}</w:t></w:r></w:p></w:tc>"#
        )
    };
    let document = format!(
        r#"<w:document {WORD}><w:body><w:tbl><w:tr>{}{}</w:tr><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{}</w:tr></w:tbl></w:body></w:document>"#,
        cell("Arial", "Bus"),
        cell("Arial", "ü"),
        cell("Wingdings", "ü")
    );
    assert_eq!(
        extract(&package(&[("word/document.xml", &document)])).text,
        "| Bus | ü |\n| --- | --- |\n|  | ✓ |"
    );
}

#[test]
fn wingdings_ticks_are_ticks_in_rtf_and_open_document() {
    let rtf = r"{\rtf1{\fonttbl{\f0 Arial;}{\f1 Wingdings;}}\f0 Bus {\f1\'fc} taxi {\f1\u-3845?} \'fc\par}";
    let odt = r#"<office:text><style:font-face style:name="W" svg:font-family="Wingdings"/>
        <style:style style:name="T"><style:text-properties style:font-name="W"/></style:style>
        <text:p>Bus <text:span text:style-name="T">ü</text:span> taxi <text:span text:style-name="T">&#xf0fb;</text:span> ü</text:p></office:text>"#;
    for body in [rtf.into(), open_document("text", odt.as_bytes())] {
        assert_eq!(extract(&body).text, "Bus ✓ taxi ✗ ü");
    }
}

#[test]
fn a_cell_that_is_only_a_time_reads_as_one() {
    let book = r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
        <sheets><sheet name="Bus" sheetId="1" r:id="r"/></sheets></workbook>"#;
    let styles = relationship("styles", "styles.xml").replace("Id=\"r\"", "Id=\"s\"");
    let styles = &styles[styles.find("<Relationship ").unwrap()..];
    let relationships = relationship("worksheet", "sheet.xml").replace("</Relationships>", styles);
    let read = extract(&package(&[
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", &relationships),
        (
            "xl/styles.xml",
            r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="hh:mm"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
        ),
        (
            "xl/sheet.xml",
            r#"<worksheet><sheetData><row r="1"><c r="A1"><v>0.5</v></c><c r="B1" s="1"><v>0.395833333333333</v></c></row><row r="2"><c r="A2"><v>1</v></c><c r="B2"><v>2</v></c></row></sheetData></worksheet>"#,
        ),
    ]));
    assert!(read.text.contains("| 0.5 | 09:30 |"), "{read:?}");
}
