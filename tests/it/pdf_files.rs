//! PDFs as files: fonts, metadata, passwords, damage, limits and scans.

mod library;
mod streams;
mod visibility;
mod wording;

use std::io::Write;
use std::process::Command;

use gleaner::extract::{MediaType, Style, TextStatus};
use gleaner::worker::{Pool, Task};
use lopdf::{EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};

use crate::documents::{
    Pdf, assert_read_soundly, bytes_of, extract, extract_file, line, mutated, saved, styled,
};
use crate::{GLEANER, shared};

fn two_pages() -> Pdf {
    Pdf::new(&[line(72, 300, "Apply by 15 January."), line(72, 300, "Appeal within 20 days.")])
}

const TWO_PAGES: &str = "Apply by 15 January.\n\nAppeal within 20 days.";

#[test]
fn codes_are_read_through_differences_and_unicode_maps() {
    let mut pdf =
        Pdf::new(&["BT /Odd 10 Tf 72 500 Td (o\\001ce \\243) Tj /Wide 10 Tf 0 -50 Td <000100020003> Tj ET"]);
    let encoding =
        dictionary! { "BaseEncoding" => "WinAnsiEncoding", "Differences" => vec![1.into(), "ffi".into()] };
    pdf.fonts.set("Odd", dictionary! { "Subtype" => "Type1", "Encoding" => encoding });
    let map = "1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfchar <0001> <0174> endbfchar \
               1 beginbfrange <0002> <0003> <0061> endbfrange";
    let map = pdf.document.add_object(Stream::new(dictionary! {}, map.into()));
    let descendants = vec![dictionary! { "DW" => 500 }.into()];
    pdf.fonts.set(
        "Wide",
        dictionary! { "Encoding" => "Identity-H", "DescendantFonts" => descendants, "ToUnicode" => map },
    );
    assert_eq!(extract(&pdf.bytes()).text, "office £\n\nŴab");
}

#[test]
fn a_stated_title_gives_way_to_the_heading_if_it_is_junk_or_stale() {
    let body: String = (0..40)
        .map(|row| line(72, 200 + 12 * row, "Under this policy you must apply by 15 January."))
        .collect();
    for (stated, title) in [
        ("Travel policy 2027", "Travel policy 2027"),
        ("Microsoft Word - x.docx", "School travel"),
        ("Bin collections", "School travel"),
    ] {
        let mut document = Pdf::new(&[styled("/Bold 20", 72, 100, "School travel") + &body]).finish();
        let info = dictionary! { "Title" => lopdf::text_string(stated), "CreationDate" => Object::string_literal("D:20260901") };
        document.trailer.set("Info", info);
        let read = extract(&bytes_of(document));
        assert_eq!(
            (read.title.as_deref(), read.created.as_deref()),
            (Some(title), Some("2026-09-01T00:00:00Z"))
        );
    }
}

#[test]
fn a_file_saved_again_in_another_form_reads_the_same() {
    let mut document = two_pages().finish();
    document.compress();
    let mut packed = Vec::new();
    document.save_modern(&mut packed).unwrap();
    assert_eq!(extract(&packed).text, TWO_PAGES);
}

fn locked(user_password: &str) -> Vec<u8> {
    let mut document = two_pages().finish();
    lock(&mut document, user_password);
    bytes_of(document)
}

fn lock(document: &mut lopdf::Document, user_password: &str) {
    document.trailer.set("ID", vec![Object::string_literal("one"); 2]);
    let version = EncryptionVersion::V2 {
        document,
        owner_password: "owner",
        user_password,
        key_length: 128,
        permissions: Permissions::empty(),
    };
    let state = EncryptionState::try_from(version).unwrap();
    document.encrypt(&state).unwrap();
}

#[test]
fn only_a_password_that_a_reader_would_need_keeps_the_text_in() {
    assert_eq!(extract(&locked("")).text, TWO_PAGES);
    extract(&locked("secret")).assert_status("encrypted", "password");
}

#[test]
fn a_damaged_file_with_only_an_owner_password_is_read() {
    let mut document = two_pages().finish();
    lock(&mut document, "");
    // Some producers write the dictionary in the trailer itself.
    document.trailer.set("Encrypt", document.get_encrypted().unwrap().clone());
    let whole = bytes_of(document);
    let end = memchr::memmem::rfind(&whole, b"startxref").unwrap();
    assert_eq!(extract(&[&whole[..end], b"startxref\n17\n%%EOF"].concat()).text, TWO_PAGES);
}

#[test]
fn junk_ahead_of_a_file_and_a_lost_index_cost_nothing() {
    let whole = two_pages().bytes();
    assert_eq!(extract(&[b"<br /><b>Warning</b>: headers sent\n", &whole[..]].concat()).text, TWO_PAGES);
    for lost_from in ["/Type/XRef", "/Type/Catalog"] {
        let end = memchr::memmem::find(&whole, lost_from.as_bytes()).unwrap();
        assert_eq!(extract(&whole[..end]).text, TWO_PAGES, "{lost_from}");
    }
    let mut without_tree = whole.clone();
    without_tree[memchr::memmem::find(&whole, b"/Kids").unwrap() + 1] = b'X';
    assert_eq!(extract(&without_tree).text, TWO_PAGES);
}

#[test]
fn a_lost_page_is_named_and_the_rest_is_kept() {
    let mut pdf = two_pages();
    pdf.pages[1].set("Contents", (900, 0));
    let read = extract(&pdf.bytes());
    read.assert_status("ok", "damaged at page 2");
    assert_eq!(read.text, "Apply by 15 January.");
}

#[test]
fn empty_text_is_never_ok() {
    extract(&Pdf::new(&[""]).bytes()).assert_status("no_text_layer", "no page has any text");
    extract(b"%PDF-1.4\nnothing more").assert_status("unreadable", "damaged");
}

#[test]
fn forms_may_loop_but_not_nest_past_the_limit() {
    let mut pdf = Pdf::new(&["/F0 Do"]);
    pdf.add_form("F0", &(line(72, 300, "Once.") + "/F0 Do"));
    assert_eq!(extract(&pdf.bytes()).text, "Once.");
    let mut pdf = Pdf::new(&["/F0 Do"]);
    (0..40).for_each(|depth| pdf.add_form(&format!("F{depth}"), &format!("/F{} Do", depth + 1)));
    extract(&pdf.bytes()).assert_status("unreadable", "nested deeper than the limit");
}

#[test]
fn a_stream_that_inflates_past_the_limit_is_refused() {
    // A flushed run of blocks can be repeated, which saves compressing all of it.
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&vec![b' '; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
    let bomb = [b"\x78\x9c".to_vec(), encoder.get_ref().repeat(200)].concat();
    let mut pdf = Pdf::new(&[""]);
    pdf.pages[0].set(
        "Contents",
        pdf.document.add_object(Stream::new(dictionary! { "Filter" => "FlateDecode" }, bomb)),
    );
    extract(&pdf.bytes()).assert_status("unreadable", "inflates to more than the limit");
}

#[test]
fn no_mutation_of_a_file_breaks_the_reader() {
    let page = "72 622 128 20 re 200 622 128 20 re 72 602 256 20 re S BT /Plain 10 Tf 1 0 0 1 76 628 Tm (Stage) Tj \
                130 0 Td [(Dead) 20 (line-)] TJ 12 TL (line) ' /Bold 18 Tf -130 -90 TD <95204869> Tj ET";
    let original = Pdf::new(&[page, page]).bytes();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        assert_read_soundly(mutated(&original, &mut random), MediaType::Pdf);
    }
}

/// Two pages of text, and a third that is a picture of the line "Appeal within 20 days."
fn with_scanned_page(picture: Stream) -> Vec<u8> {
    let mut pdf = Pdf::new(&[
        line(72, 300, "Apply by 15 January."),
        line(72, 300, "Wait."),
        "595 0 0 842 0 0 cm /Scan Do".into(),
    ]);
    pdf.objects.set("Scan", pdf.document.add_object(picture));
    pdf.bytes()
}

fn grey_image(width: i64, height: i64, pixels: &[u8]) -> Stream {
    let layout = dictionary! { "Subtype" => "Image", "Width" => width, "Height" => height, "ColorSpace" => "DeviceGray", "BitsPerComponent" => 8 };
    Stream::new(layout, pixels.to_vec())
}

#[test]
fn without_tesseract_a_scanned_page_is_named_and_the_rest_is_kept() {
    let read = extract_file(saved(&with_scanned_page(grey_image(1, 1, &[0]))).path(), |command| {
        command.env("PATH", "/nowhere")
    });
    read.assert_status("ok", "no text layer on page 3: install tesseract");
    assert_eq!(read.text, "Apply by 15 January.\n\nWait.\n\n(Image)");
}

#[test]
fn a_photograph_among_typed_pages_is_not_taken_for_a_scan() {
    let tones: Vec<u8> = (0..=255).collect();
    let read = extract_file(saved(&with_scanned_page(grey_image(16, 16, &tones))).path(), |command| {
        command.env("PATH", "/nowhere")
    });
    assert_eq!((read.text_status.as_str(), read.text_detail), ("ok", None));
}

fn with_real_scan() -> Vec<u8> {
    let typed = saved(&Pdf::new(&[styled("/Plain 14", 72, 300, "Appeal within 20 days.")]).bytes());
    let scan = Command::new("pdftoppm")
        .args(["-gray", "-scale-to-x", "1190", "-scale-to-y", "1684"])
        .arg(typed.path())
        .output()
        .unwrap()
        .stdout;
    with_scanned_page(grey_image(1190, 1684, &scan[scan.len() - 1190 * 1684..]))
}

#[tokio::test]
#[ignore = "needs tesseract, and pdftoppm to make the scan"]
async fn ocr_in_steps_gives_what_ocr_at_once_does() {
    let url = "http://localhost/".parse().unwrap();
    let task = Task {
        body: with_real_scan(),
        media: MediaType::Pdf,
        url,
        content_type: None,
        style: Style::Markdown,
    };
    let pool = Pool::new(GLEANER.into(), 1);
    let read_with = async |recognised| pool.read_text(task.clone(), recognised).await.unwrap().unwrap().0;
    let typed = read_with(Vec::new()).await;
    assert_eq!(typed.detail.as_deref(), Some("there is no text layer on page 3: OCR has not been done"));
    let [picture] = typed.awaiting_ocr[..] else { panic!("{typed:?}") };
    assert_eq!(read_with(vec![(picture, b"junk".into())]).await.awaiting_ocr, [picture]);
    let whole = read_with(vec![(picture, pool.recognise(&task, picture).await.unwrap().unwrap())]).await;
    assert_eq!((whole.status, whole.awaiting_ocr), (TextStatus::Ocr, Vec::new()));
    assert_eq!(whole.text, pool.read(task.clone()).await.unwrap().text);
    assert!(pool.recognise(&task, 7).await.unwrap().is_err());
}

#[test]
#[ignore = "needs tesseract, and pdftoppm to make the scan"]
fn a_scanned_page_among_typed_ones_goes_through_ocr() {
    let read = extract(&with_real_scan());
    read.assert_status("ocr", "OCR read page 3");
    assert!(read.text.starts_with("Apply by 15 January."));
    assert!(read.text[read.page_starts[2]..].ends_with("Appeal within 20 days."), "{read:?}");
}

#[test]
#[ignore = "needs the samples"]
fn every_sample_has_text_or_says_that_it_is_a_scan() {
    for entry in shared("samples/pdf").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let read = extract_file(&path, |command| command.env("PATH", "/nowhere"));
        let is_scan = path.file_name().unwrap().to_string_lossy().starts_with("scan_");
        assert_eq!(read.text_status, if is_scan { "no_text_layer" } else { "ok" }, "{path:?}");
        let detail = read.text_detail.unwrap_or_default();
        assert_eq!(detail.contains("no text layer"), is_scan, "{path:?}: {detail}");
        assert!(!detail.contains("damaged") && !detail.contains("garbled"), "{path:?}: {detail}");
    }
}

#[test]
#[ignore = "needs the samples"]
fn a_sample_with_an_owner_password_reads_as_its_original_does() {
    let text = |name: &str| {
        extract_file(&shared("samples/pdf").join(name), |command| command.env("PATH", "/nowhere")).text
    };
    assert_eq!(text("derived_send-policy-aes256-owner.pdf"), text("school_send-policy.pdf"));
}
