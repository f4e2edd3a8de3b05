//! Files that hold other documents.

use gleaner::extract::{MediaType, Ocr, Source, Style, read};

use crate::documents::{Pdf, extract, line, zipped};

#[test]
fn a_zip_file_is_its_documents_in_the_order_of_their_names() {
    let policy = Pdf::new(&[line(72, 300, "Reviews are held each term.")]).bytes();
    let read = extract(&zipped(&[
        ("policy.pdf", &policy),
        ("__MACOSX/._policy.pdf", b"\0\x05"),
        ("logo.png", b"\x89PNG"),
        ("broken.docx", b"\0\0\0"),
        ("forms/consent.rtf", br"{\rtf1 Sign here.\par}"),
    ]));
    read.assert_status("ok", "broken.docx: it is damaged");
    read.assert_status("ok", "logo.png: this kind of file is not read");
    assert_eq!(read.text, "# forms/consent.rtf\n\nSign here.\n\n# policy.pdf\n\nReviews are held each term.");
}

#[test]
fn what_lies_past_the_limits_of_a_zip_file_is_named() {
    let nested = (0..3).fold(zipped(&[("note.txt", b"Deep")]), |inner, _| zipped(&[("inner.zip", &inner)]));
    extract(&nested).assert_status("unreadable", "deeper than the limit");
    let names: Vec<String> = (0..201).map(|number| format!("{number}.txt")).collect();
    let many: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b"Note"[..])).collect();
    extract(&zipped(&many)).assert_status("ok", "only 200 documents");
}

#[test]
fn a_reading_has_the_links_and_the_waiting_scans_of_every_member() {
    let scan = Pdf::new(&["595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"]).bytes();
    let letter =
        br#"{\rtf1{\field{\*\fldinst HYPERLINK "https://example.org/offer#top"}{\fldrslt Local Offer}}\par}"#;
    let body = zipped(&[("a.pdf", &scan), ("b.rtf", letter), ("c.pdf", &scan)]);
    let source = Source {
        body,
        media: MediaType::Zip,
        url: &"http://localhost/".parse().unwrap(),
        content_type: None,
    };
    let reading = read(source, Style::Markdown, Ocr::earlier(vec![(0, Vec::new())]));
    assert_eq!(reading.awaiting_ocr, [1]);
    let [link] = &reading.links[..] else { panic!("{reading:?}") };
    assert_eq!((link.url.as_str(), link.text.as_str()), ("https://example.org/offer", "Local Offer"));
}

#[test]
fn a_web_page_saved_as_one_file_is_read() {
    let archive = "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=\"part\"\r\n\r\n--part\r\n\
                   Content-Transfer-Encoding: quoted-printable\r\nContent-Type: text/html; charset=\"windows-1252\"\r\n\r\n\
                   <p class=3DMsoNormal>The grant is =A3500 ea=\r\nch term.</p>\r\n--part\r\n\
                   Content-Location: file:///C:/policy_files/header.htm\r\nContent-Type: text/html\r\n\r\n\
                   <p>Oak School</p><p>Oak School</p><p>Page 1</p>\r\n--part--\r\n";
    assert_eq!(extract(archive.as_bytes()).text, "The grant is £500 each term.\n\nOak School");
}
