//! A web page in one file (MHTML), as Word and browsers save it. It is often named `.doc`.

use url::Url;

use super::{Reading, Style, TextStatus, html};

pub fn read(body: &[u8], url: &Url, style: Style) -> Reading {
    let damaged =
        |why: &str| Reading::failed(TextStatus::Unreadable, format!("it is a damaged web archive: {why}"));
    let archive = match mailparse::parse_mail(body.trim_ascii_start()) {
        Ok(archive) => archive,
        Err(error) => return damaged(&error.to_string()),
    };
    // The first page is the document. Those after it are its frames, or Word's running headers.
    let Some(page) = archive.parts().find(|part| part.ctype.mimetype == "text/html") else {
        return damaged("it holds no page");
    };
    let content_type =
        page.ctype.params.get("charset").map(|charset| format!("text/html; charset={charset}"));
    match page.get_body_raw() {
        Ok(bytes) => {
            let mut reading = html::read(&bytes, url, content_type.as_deref(), style);
            reading.links = reading.page.take().map(|page| page.links).unwrap_or_default();
            reading
        }
        Err(error) => damaged(&error.to_string()),
    }
}
