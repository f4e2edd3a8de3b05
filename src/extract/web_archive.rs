//! A web page in one file (MHTML), as Word and browsers save it. It is often named `.doc`.

use mailparse::{MailHeaderMap, MailParseError, ParsedMail};
use url::Url;

use super::document::{self, Block, Running};
use super::{Reading, Style, TextStatus, html};

pub fn read(body: &[u8], url: &Url, style: Style) -> Reading {
    let reading =
        mailparse::parse_mail(body.trim_ascii_start()).and_then(|archive| whole(&archive, url, style));
    reading.unwrap_or_else(|why| {
        Reading::failed(TextStatus::Unreadable, format!("it is a damaged web archive: {why}"))
    })
}

/// The first page is the document. Those after it are its frames, or Word's headers and footers.
fn whole(archive: &ParsedMail, url: &Url, style: Style) -> Result<Reading, MailParseError> {
    let mut pages = archive.parts().filter(|part| part.ctype.mimetype == "text/html");
    let mut reading = page(pages.next().ok_or(MailParseError::Generic("it holds no page"))?, url, style)?;
    reading.links = reading.page.take().map(|page| page.links).unwrap_or_default();
    let is_running = |part: &&ParsedMail| {
        part.headers.get_first_value("Content-Location").is_some_and(|place| place.contains("/header.htm"))
    };
    if let Some(running) = pages.find(is_running) {
        let footers = page(running, url, Style::Plain)?
            .text
            .lines()
            .map(|line| Block::Paragraph(line.into()))
            .collect();
        let blocks = Running { headers: Vec::new(), footers }.around(Vec::new());
        let text = [reading.text.trim_end(), &document::reading(&blocks, Default::default(), style).text]
            .join("\n\n");
        reading.text = text.trim().into();
    }
    Ok(reading)
}

fn page(part: &ParsedMail, url: &Url, style: Style) -> Result<Reading, MailParseError> {
    let content_type =
        part.ctype.params.get("charset").map(|charset| format!("text/html; charset={charset}"));
    Ok(html::read(&part.get_body_raw()?, url, content_type.as_deref(), style))
}
