//! What kind of thing a body is. Its bytes decide; its label only settles what they cannot.
//!
//! This runs in the crawler's own process, so it looks for signatures and parses nothing.

use memchr::memmem;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

/// How far into a body its opening signs are looked for.
const HEAD_BYTES: usize = 16 * 1024;

/// A format that we read, or `Other`. It is shown, parsed and serialised as its MIME type.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    EnumIter,
    IntoStaticStr,
)]
#[serde(into = "&'static str", try_from = "String")]
pub enum MediaType {
    #[strum(serialize = "text/html")]
    Html,
    #[strum(serialize = "application/pdf")]
    Pdf,
    #[strum(serialize = "application/vnd.openxmlformats-officedocument.wordprocessingml.document")]
    Docx,
    #[strum(serialize = "application/msword")]
    Doc,
    #[strum(serialize = "application/vnd.oasis.opendocument.text")]
    Odt,
    #[strum(serialize = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")]
    Xlsx,
    #[strum(serialize = "application/vnd.ms-excel")]
    Xls,
    #[strum(serialize = "application/vnd.oasis.opendocument.spreadsheet")]
    Ods,
    #[strum(serialize = "application/vnd.openxmlformats-officedocument.presentationml.presentation")]
    Pptx,
    #[strum(serialize = "application/vnd.ms-powerpoint")]
    Ppt,
    #[strum(serialize = "application/vnd.oasis.opendocument.presentation")]
    Odp,
    #[strum(serialize = "application/rtf")]
    Rtf,
    #[strum(serialize = "text/csv")]
    Csv,
    #[strum(serialize = "text/plain")]
    Text,
    /// A zip file that holds documents.
    #[strum(serialize = "application/zip")]
    Zip,
    /// A web page saved as one file (MHTML).
    #[strum(serialize = "multipart/related")]
    WebArchive,
    /// Images, scripts, feeds and all else that has no text for us.
    #[strum(serialize = "application/octet-stream")]
    Other,
}

impl TryFrom<String> for MediaType {
    type Error = strum::ParseError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl MediaType {
    /// The usual ending of a file's name, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Pdf => "pdf",
            Self::Docx => "docx",
            Self::Doc => "doc",
            Self::Odt => "odt",
            Self::Xlsx => "xlsx",
            Self::Xls => "xls",
            Self::Ods => "ods",
            Self::Pptx => "pptx",
            Self::Ppt => "ppt",
            Self::Odp => "odp",
            Self::Rtf => "rtf",
            Self::Csv => "csv",
            Self::Text => "txt",
            Self::Zip => "zip",
            Self::WebArchive => "mht",
            Self::Other => "bin",
        }
    }

    /// The format that a file's name claims.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let spelling = [
            ("htm", "html"),
            ("mhtml", "mht"),
            ("docm", "docx"),
            ("dotx", "docx"),
            ("xlsm", "xlsx"),
            ("pptm", "pptx"),
            ("ppsx", "pptx"),
        ]
        .into_iter()
        .find(|(other, _)| other.eq_ignore_ascii_case(extension));
        let extension = spelling.map_or(extension, |(_, usual)| usual);
        Self::iter().find(|media| media.extension().eq_ignore_ascii_case(extension))
    }

    /// The kind of document that a whole name claims.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_extension(name.rsplit_once('.')?.1).filter(|media| media.is_document())
    }

    pub fn is_document(self) -> bool {
        !matches!(self, Self::Html | Self::Other)
    }

    /// A body that is labelled as a document and looks like nothing we know keeps its label, so that it
    /// is reported as unreadable and not passed over.
    pub fn sniff(bytes: &[u8], content_type: Option<&str>) -> Self {
        let label = content_type.and_then(|value| value.split([';', ',']).next()).unwrap_or_default();
        let label = label.trim().to_ascii_lowercase();
        let claimed =
            if label == "application/xhtml+xml" { Self::Html } else { label.parse().unwrap_or(Self::Other) };
        if bytes.starts_with(b"PK\x03\x04") {
            // One that was cut short has lost its directory.
            let is_cut = claimed == Self::Zip && zip_directory(bytes).is_none();
            return if is_cut { claimed } else { zip_package(bytes).unwrap_or(Self::Other) };
        }
        if bytes.starts_with(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1") {
            return compound_file(bytes, claimed);
        }
        if has_foreign_signature(bytes) {
            return Self::Other;
        }
        let head = Head::of(bytes);
        let markup = head.markup();
        if is_pdf(bytes, &head, markup) {
            return Self::Pdf;
        }
        match (markup, claimed) {
            _ if head.opening.starts_with(b"{\\rtf") => Self::Rtf,
            (Markup::Html, _) | (Markup::Unknown, Self::Html) => Self::Html,
            (Markup::None, _) if head.is_web_archive() => Self::WebArchive,
            // Office 2003's XML is not read, and must not pass unnoticed.
            (Markup::Xml, Self::Doc | Self::Xls) if head.holds(b"<?mso-application") => claimed,
            (Markup::Xml, _) => Self::Other,
            (_, Self::Html | Self::Text | Self::Csv) if head.is_binary => Self::Other,
            // An error from an API, under the label of the file that was asked for.
            (_, Self::Text | Self::Csv | Self::Xls) if head.opening.starts_with(b"{\"") => Self::Other,
            // Windows servers label CSV as Excel.
            (_, Self::Xls) if !head.is_binary && !bytes.is_empty() => Self::Csv,
            _ => claimed,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Markup {
    Html,
    /// A feed, sitemap, picture or other XML.
    Xml,
    /// It opens with a tag that tells us nothing.
    Unknown,
    None,
}

/// The start of a body.
struct Head {
    /// In lower case, less any byte-order mark and leading space, with UTF-16's zero bytes dropped.
    opening: Vec<u8>,
    is_binary: bool,
}

impl Head {
    fn of(bytes: &[u8]) -> Self {
        let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
        let bytes = bytes[mark..].trim_ascii_start();
        let mut head = bytes[..bytes.len().min(HEAD_BYTES)].to_ascii_lowercase();
        if encoding != encoding_rs::UTF_8 {
            head.retain(|&byte| byte != 0);
        }
        let sample = &head[..head.len().min(1024)];
        let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)).count();
        Self { is_binary: controls * 50 > sample.len(), opening: head.trim_ascii_start().to_vec() }
    }

    fn holds(&self, sign: &[u8]) -> bool {
        memmem::find(&self.opening, sign).is_some()
    }

    fn is_web_archive(&self) -> bool {
        let headers =
            [&b"mime-version:"[..], b"from:", b"content-type:", b"subject:", b"message-id:", b"date:"];
        headers.iter().any(|header| self.opening.starts_with(header))
            && self.holds(b"mime-version:")
            && (self.holds(b"multipart/related") || self.holds(b"content-type: text/html"))
    }

    fn markup(&self) -> Markup {
        const HTML: &str = "html head body title meta link script style div p a b br h1 h2 h3 table font \
                            iframe main section article header nav form ul span center";
        const XML: [&[u8]; 6] = [b"rss", b"feed", b"urlset", b"sitemapindex", b"svg", b"rdf:rdf"];
        let mut rest = self.opening.as_slice();
        let declares_xml = rest.starts_with(b"<?xml");
        while rest.starts_with(b"<!") || rest.starts_with(b"<?") {
            let doctype = rest.strip_prefix(b"<!doctype").map(<[u8]>::trim_ascii_start);
            if doctype.is_some_and(|name| name.starts_with(b"html")) {
                return Markup::Html;
            }
            let close: &[u8] = if rest.starts_with(b"<!--") { b"-->" } else { b">" };
            let Some(end) = memmem::find(rest, close) else { return Markup::Unknown };
            rest = rest[end + close.len()..].trim_ascii_start();
        }
        let tag =
            rest.strip_prefix(b"<").and_then(|tag| tag.split(|byte| b" \t\r\n/>".contains(byte)).next());
        let holds = |sign: &[u8]| memmem::find(rest, sign).is_some();
        match tag {
            Some(tag) if HTML.split(' ').any(|name| name.as_bytes() == tag) => Markup::Html,
            Some(tag) if declares_xml || XML.contains(&tag) => Markup::Xml,
            Some(_) => Markup::Unknown,
            // A server's warning may be printed ahead of the page.
            None if !self.is_binary && holds(b"\n<!doctype html") => Markup::Html,
            None => Markup::None,
        }
    }
}

/// Readers allow junk ahead of the header, but a whole page that only quotes a PDF is still a page.
fn is_pdf(bytes: &[u8], head: &Head, markup: Markup) -> bool {
    match memmem::find(&head.opening, b"%pdf-") {
        None => false,
        Some(0) => true,
        Some(_) => {
            let tail = bytes[bytes.len().saturating_sub(1024)..].to_ascii_lowercase();
            let is_whole_page = markup == Markup::Html && memmem::find(&tail, b"</html>").is_some();
            !is_whole_page && memmem::find(bytes, b"endobj").is_some()
        }
    }
}

/// Pictures, sound, film, fonts and archives.
fn has_foreign_signature(bytes: &[u8]) -> bool {
    const SIGNATURES: [&[u8]; 13] = [
        b"\x89PNG",
        b"\xFF\xD8\xFF",
        b"GIF87a",
        b"GIF89a",
        b"RIFF",
        b"II*\0",
        b"MM\0*",
        b"OggS",
        b"wOFF",
        b"wOF2",
        b"\x1F\x8B",
        b"7z\xBC\xAF",
        b"Rar!\x1A",
    ];
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) || bytes.get(4..8) == Some(b"ftyp")
}

fn zip_package(bytes: &[u8]) -> Option<MediaType> {
    const PARTS: [(&[u8], MediaType); 3] = [
        (b"word/document", MediaType::Docx),
        (b"ppt/presentation", MediaType::Pptx),
        (b"xl/workbook", MediaType::Xlsx),
    ];
    // OpenDocument stores its type, uncompressed, as the first entry.
    if let Some(declared) = bytes.get(30..).and_then(|entry| entry.strip_prefix(b"mimetype")) {
        let declared = &declared[..declared.len().min(128)];
        let is_declared =
            |media: &MediaType| memmem::find(declared, <&str>::from(media).as_bytes()).is_some();
        let declared = [MediaType::Odt, MediaType::Ods, MediaType::Odp].into_iter().find(is_declared);
        if declared.is_some() {
            return declared;
        }
    }
    // Only the directory at the end is searched, as an archive may hold a Word file without being one.
    let names = zip_directory(bytes).unwrap_or(bytes);
    let lists = |name: &[u8]| memmem::find(names, name).is_some();
    let office = PARTS.into_iter().find(|(name, _)| lists(name)).map(|(_, media)| media);
    let holds_documents =
        || entry_names(names).any(|name| MediaType::from_name(&String::from_utf8_lossy(name)).is_some());
    office
        .or_else(|| (lists(b"META-INF/manifest.xml") && lists(b"content.xml")).then_some(MediaType::Odt))
        .or_else(|| holds_documents().then_some(MediaType::Zip))
}

fn entry_names(directory: &[u8]) -> impl Iterator<Item = &[u8]> {
    memmem::find_iter(directory, b"PK\x01\x02").filter_map(|at| {
        let length = u16::from_le_bytes(*directory.get(at + 28..)?.first_chunk()?);
        directory.get(at + 46..)?.get(..length.into())
    })
}

fn zip_directory(bytes: &[u8]) -> Option<&[u8]> {
    let end_record = memmem::rfind(bytes, b"PK\x05\x06")?;
    let offset = bytes.get(end_record + 16..)?.first_chunk()?;
    bytes.get(usize::try_from(u32::from_le_bytes(*offset)).ok()?..)
}

/// The old Office container names its streams in UTF-16, in directory entries of 128 bytes.
fn compound_file(bytes: &[u8], claimed: MediaType) -> MediaType {
    // A package with a password hides which program made it.
    let locked = if claimed.is_document() { claimed } else { MediaType::Docx };
    let streams = [
        ("WordDocument", MediaType::Doc),
        ("PowerPoint Document", MediaType::Ppt),
        ("Workbook", MediaType::Xls),
        ("Book", MediaType::Xls),
        ("EncryptedPackage", locked),
    ];
    let is_named = |entry: &[u8], name: &str| {
        name.bytes().chain([0]).zip(entry.chunks_exact(2)).all(|(letter, unit)| unit == [letter, 0])
    };
    let named = |entry| streams.iter().find(|(name, _)| is_named(entry, name)).map(|(_, media)| *media);
    let unknown = if claimed.is_document() { claimed } else { MediaType::Other };
    bytes.chunks_exact(128).find_map(named).unwrap_or(unknown)
}
