//! The text of a PDF is what a reader sees of it.

use lopdf::{Dictionary, Object, Stream, dictionary};

use super::grey_image;
use crate::documents::{Pdf, extract_file, line, saved};

/// "Secret" fills 72 to 101 across, on a baseline 442 up the page.
fn secret() -> String {
    line(72, 400, "Secret")
}

const BOX: &str = "70 438 40 14 re";

pub fn numbers<const N: usize>(numbers: [i32; N]) -> Vec<Object> {
    numbers.map(Object::from).to_vec()
}

/// What is read after an opening line, from a page with this content and annotation.
fn read(content: &str, annotation: Option<Dictionary>) -> String {
    let mut pdf = Pdf::new(&[line(72, 100, "Opening.") + content]);
    pdf.objects.set("Picture", pdf.document.add_object(grey_image(1, 1, &[90])));
    let group = dictionary! { "Subtype" => "Form", "Group" => dictionary! { "S" => "Transparency" } };
    pdf.objects
        .set("Group", pdf.document.add_object(Stream::new(group, format!("/Solid gs {BOX} f").into())));
    let states = dictionary! {
        "Clear" => dictionary! { "ca" => 0 },
        "Half" => dictionary! { "ca" => 0.4 },
        "Solid" => dictionary! { "ca" => 1 },
        "Pen" => dictionary! { "BM" => "Multiply" },
    };
    let resources =
        dictionary! { "Font" => pdf.fonts.clone(), "XObject" => pdf.objects.clone(), "ExtGState" => states };
    pdf.pages[0].set("Resources", resources);
    pdf.pages[0].set("Annots", Vec::from_iter(annotation.map(Object::from)));
    let text = extract_file(saved(&pdf.bytes()).path(), |command| command.env("PATH", "/nowhere")).text;
    text.replace("(Image)", "").trim().strip_prefix("Opening.").unwrap().trim().to_owned()
}

#[test]
fn words_that_are_blacked_out_leave_only_a_sign() {
    let secret = secret();
    for content in [
        format!("{secret} {BOX} f"),
        format!("{BOX} f {secret}"),
        format!("{secret} 0 0 0 1 k 70 438 m 110 438 l 110 452 l 70 452 l f"),
        format!("{secret} 60 445 m 60 462 120 462 120 445 c 120 428 60 428 60 445 c f"),
        format!("{secret} 14 w 70 445 m 110 445 l S"),
        format!("{secret} /Pen gs {BOX} f"),
        format!("{secret} /Group Do"),
    ] {
        assert_eq!(read(&content, None), "(redacted)", "{content}");
    }
    for (kind, key) in [("Square", "IC"), ("Highlight", "C"), ("Redact", "IC")] {
        let annotation = dictionary! { "Subtype" => kind, "Rect" => numbers([70, 438, 110, 452]), key => numbers([0, 0, 0]) };
        assert_eq!(read(&secret, Some(annotation)), "(redacted)", "{kind}");
    }
    let pen = dictionary! {
        "Subtype" => "Ink", "Rect" => numbers([60, 430, 120, 460]), "C" => numbers([0, 0, 0]),
        "InkList" => vec![numbers([70, 445, 110, 445]).into()], "BS" => dictionary! { "W" => 14 },
    };
    assert_eq!(read(&secret, Some(pen)), "(redacted)");
}

#[test]
fn a_box_hides_only_the_letters_under_it() {
    let content = line(72, 400, "07700900123 is her number") + "99.8 438 34 14 re f";
    assert_eq!(read(&content, None), "07700 (redacted) is her number");
}

#[test]
fn words_that_cannot_be_seen_are_left_out() {
    let secret = secret();
    for content in [
        format!("{secret} 1 g {BOX} f"),
        format!("{secret} 40 0 0 14 70 438 cm /Picture Do"),
        format!("1 g {secret}"),
        format!("0.2 0.4 0.9 rg {BOX} f {secret}"),
        format!("3 Tr {secret}"),
        format!("0 Tz {secret}"),
        format!("/Clear gs {secret}"),
        format!("0 0 50 50 re W n {secret}"),
        format!("0 0 m 595 0 l 595 842 l W n {secret}"),
        line(700, 400, "Secret"),
        "BT /Plain 0.2 Tf 72 442 Td (Secret) Tj ET".into(),
    ] {
        assert_eq!(read(&content, None), "", "{content}");
    }
}

#[test]
fn words_that_can_be_seen_stay() {
    let secret = secret();
    for content in [
        format!("{BOX} f 1 g {secret}"),
        format!("q 40 0 0 14 70 438 cm /Picture Do Q 1 g {secret}"),
        format!("{secret} /Half gs {BOX} f"),
        format!("{secret} /Half gs /Group Do"),
        format!("{secret} /Pen gs 1 1 0 rg {BOX} f"),
        format!("{secret} 60 430 60 30 re {BOX} f*"),
        format!("{secret} {BOX} S 72 440 29 0.6 re f"),
        format!("1 g 1 Tr {secret}"),
        format!("q 0 0 50 50 re W n Q {secret}"),
        format!("7 Tr {secret} {BOX} f"),
        // The text layer of a scan, over the picture and under it.
        format!("q 595 0 0 700 0 0 cm /Picture Do Q 3 Tr {secret}"),
        format!("{secret} 595 0 0 700 0 0 cm /Picture Do"),
    ] {
        assert_eq!(read(&content, None), "Secret", "{content}");
    }
}

#[test]
fn struck_out_words_are_marked_and_kept_apart() {
    let change = "BT /Plain 10 Tf 72 442 Td (Allow ) Tj (26) Tj (20 weeks, not 26.) Tj ET";
    assert_eq!(read(&format!("{change} 99 445 m 110 445 l S"), None), "Allow ~~26~~ 20 weeks, not 26.");
    let annotation = dictionary! { "Subtype" => "StrikeOut", "Rect" => numbers([72, 440, 101, 450]) };
    assert_eq!(read(&secret(), Some(annotation)), "~~Secret~~");
    // The grid of a chart runs on past its labels.
    assert_eq!(read(&(secret() + "20 445 m 400 445 l S"), None), "Secret");
}
