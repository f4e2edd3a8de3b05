//! Makes small documents, and reads them as a user would: through `gleaner extract` and its worker.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use lopdf::{Dictionary, Document, Object, Stream, dictionary};
use serde::Deserialize;

use crate::GLEANER;

#[derive(Debug, Deserialize)]
pub struct Extracted {
    pub media_type: String,
    pub title: Option<String>,
    pub text_status: String,
    pub text_detail: Option<String>,
    pub page_starts: Vec<usize>,
    pub created: Option<String>,
    pub text: String,
}

impl Extracted {
    #[track_caller]
    pub fn assert_status(&self, status: &str, detail: &str) {
        assert_eq!(self.text_status, status, "{self:?}");
        assert!(self.text_detail.as_deref().unwrap_or_default().contains(detail), "{self:?}");
    }
}

pub fn extract_file(path: &Path, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Extracted {
    let output = adjust(Command::new(GLEANER).args(["extract", "--json"]).arg(path)).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn extract(body: &[u8]) -> Extracted {
    extract_file(saved(body).path(), |command| command)
}

pub fn saved(body: &[u8]) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(body).unwrap();
    file
}

/// Operators that draw a line in 10 point Helvetica, `y` points from the top of an A4 page.
pub fn line(x: u32, y: u32, text: &str) -> String {
    styled("/Plain 10", x, y, text)
}

pub fn styled(font: &str, x: u32, y: u32, text: &str) -> String {
    format!("BT {font} Tf {x} {} Td ({text}) Tj ET\n", 842 - y)
}

/// A PDF whose pages share the fonts `/Plain` and `/Bold`.
pub struct Pdf {
    pub document: Document,
    pub fonts: Dictionary,
    pub objects: Dictionary,
    pub pages: Vec<Dictionary>,
}

impl Pdf {
    pub fn new(pages: &[impl AsRef<[u8]>]) -> Self {
        let mut document = Document::with_version("1.5");
        let font = |name: &str| dictionary! { "Subtype" => "Type1", "BaseFont" => name, "Encoding" => "WinAnsiEncoding" };
        let fonts = dictionary! { "Plain" => font("Helvetica"), "Bold" => font("Helvetica-Bold") };
        let mut page = |content: &[u8]| {
            dictionary! { "Type" => "Page", "Contents" => document.add_object(Stream::new(dictionary! {}, content.to_vec())) }
        };
        let pages = pages.iter().map(|content| page(content.as_ref())).collect();
        Self { document, fonts, objects: Dictionary::new(), pages }
    }

    pub fn add_form(&mut self, name: &str, content: &str) {
        let form = Stream::new(dictionary! { "Subtype" => "Form" }, content.into());
        self.objects.set(name, self.document.add_object(form));
    }

    pub fn finish(mut self) -> Document {
        let root = self.document.new_object_id();
        let mut kids: Vec<Object> = Vec::new();
        for mut page in self.pages {
            page.set("Parent", root);
            kids.push(self.document.add_object(page).into());
        }
        let tree = dictionary! {
            "Type" => "Pages",
            "Count" => kids.len() as i64,
            "Kids" => kids,
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! { "Font" => self.fonts, "XObject" => self.objects },
        };
        self.document.objects.insert(root, tree.into());
        let catalog = self.document.add_object(dictionary! { "Type" => "Catalog", "Pages" => root });
        self.document.trailer.set("Root", catalog);
        self.document
    }

    pub fn bytes(self) -> Vec<u8> {
        bytes_of(self.finish())
    }
}

pub fn bytes_of(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// The Markdown of a PDF with these pages.
pub fn markdown(pages: &[impl AsRef<[u8]>]) -> String {
    extract(&Pdf::new(pages).bytes()).text
}

/// A ZIP archive whose entries are stored as they are.
pub fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in entries {
        archive.start_file(*name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Changes a few bytes, and sometimes cuts the end off.
pub fn mutated(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..8) {
        let (at, from) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
        bytes[at] = if random.bool() { bytes[from] } else { random.u8(..) };
    }
    bytes.truncate(random.usize(1..bytes.len() * 8));
    bytes
}

/// Reads in this process, where a panic fails the test, and checks what holds for every reading.
pub fn assert_read_soundly(body: Vec<u8>, media: gleaner::extract::MediaType) {
    use gleaner::extract::{Ocr, Source, Style, TextStatus, read};
    let url = "http://localhost/".parse().unwrap();
    let reading = read(
        Source { body, media, url: &url, content_type: None },
        Style::Markdown,
        Ocr::earlier(Vec::new()),
    );
    assert!(if reading.status == TextStatus::Ok {
        !reading.text.is_empty()
    } else {
        reading.detail.is_some()
    });
    assert!(
        reading.page_starts.is_sorted()
            && reading.page_starts.iter().all(|&at| reading.text.is_char_boundary(at))
    );
    assert!(!reading.text.contains(|character: char| character.is_control() && character != '\n'));
}
