//! What a body is taken for.

use gleaner::extract::MediaType::{self, *};

use crate::documents::{mutated, zipped};

#[test]
fn bytes_decide_and_the_label_settles_only_what_they_cannot() {
    let word = zipped(&[("word/document.xml", b"")]);
    let cases: &[(&[u8], &str, MediaType)] = &[
        (b"\xEF\xBB\xBF\n<!-- hello --><!DOCTYPE html><p>Not found", "application/pdf", Html),
        (b"<?xml version='1.0'?><html xmlns='x'>", "application/octet-stream", Html),
        (b"\xFF\xFE<\0h\0t\0m\0l\0>\0", "", Html),
        (b"<b>Warning</b>\n%PDF-1.4\n1 0 obj endobj", "text/html", Pdf),
        (b"<html><pre>%PDF-1.4 1 0 obj endobj</pre></html>", "text/html", Html),
        (b"Only words", "Text/HTML; charset=utf-8", Html),
        (b"", "text/html", Html),
        (b"Only words", "application/pdf", Pdf),
        (b"Only words", "text/plain", Text),
        (b"let page = '<html>';", "text/javascript", Other),
        (b"<?xml version='1.0'?><rss>", "text/html", Other),
        (b"\x89PNG\r\n", "application/pdf", Other),
        (b"\0\x01\x02\x03", "text/html", Other),
        (b"{\\rtf1 x}", "application/msword", Rtf),
        (b"a,b\n1,2\n", "application/vnd.ms-excel", Csv),
        (&word, "application/octet-stream", Docx),
        (&zipped(&[("form.docx", &word)]), "application/zip", Zip),
        (&zipped(&[("photo.jpg", b"")]), "application/zip", Other),
        (
            b"MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=a",
            "application/msword",
            WebArchive,
        ),
        (
            b"<?xml version='1.0'?><?mso-application progid='Word.Document'?><w:wordDocument>",
            "application/msword",
            Doc,
        ),
    ];
    for &(body, label, expected) in cases {
        assert_eq!(MediaType::sniff(body, Some(label)), expected, "{}", body.escape_ascii());
    }
    let mut random = fastrand::Rng::with_seed(3);
    for &(body, ..) in cases.iter().filter(|(body, ..)| !body.is_empty()).cycle().take(5000) {
        let media = MediaType::sniff(&mutated(body, &mut random), None);
        assert_eq!(media.to_string().parse(), Ok(media));
    }
}
