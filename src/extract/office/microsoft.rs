//! Word, Excel and PowerPoint, old and new, through office_oxide.

use std::io::Cursor;
use std::sync::Arc;

use office_oxide::doc::DocError;
use office_oxide::options::ParseOptions;
use office_oxide::ppt::PptError;
use office_oxide::xls::XlsError;
use office_oxide::{Document, DocumentFormat, OfficeError};

use super::converter::Converter;
use super::pictures::{self, Pictures};
use super::word::Supplement;
use super::{Content, Error, PART_LIMIT_MB, binary, doc, sheets};
use crate::extract::properties::{Properties, iso_date, language_tag};

pub fn read(body: Vec<u8>, format: DocumentFormat, pictures: &mut Pictures) -> Result<Content, Error> {
    let body: Arc<[u8]> = body.into();
    let mut options = ParseOptions::default();
    options.limits.part_bytes = PART_LIMIT_MB << 20;
    options.limits.package_bytes = 4 * options.limits.part_bytes;
    let document = Document::from_reader_with(Cursor::new(body.clone()), format, &options).map_err(
        |error| match error {
            OfficeError::Doc(DocError::Encrypted)
            | OfficeError::Ppt(PptError::Encrypted)
            | OfficeError::Xls(XlsError::Encrypted | XlsError::EncryptionNotSupported(_)) => Error::Encrypted,
            _ if binary::stream(&body, "EncryptedPackage").is_some() => Error::Encrypted,
            other => Error::damaged(other),
        },
    )?;
    let damage = document.damage().into_iter().find(|damage| damage.is_loss());
    let mut loss = damage.map(|damage| format!("part of it could not be read: {damage}"));
    let mut tree = document.to_ir();
    let mut language = tree.metadata.language.take();
    // Where a file states no title, office_oxide gives its first heading as if it did.
    let title = match (document.as_docx(), document.as_doc()) {
        (Some(docx), _) => docx.core_properties.as_ref().and_then(|stated| stated.title.clone()),
        (_, Some(doc)) => doc.summary_properties().and_then(|stated| stated.title.clone()),
        _ => tree.metadata.title,
    };
    let own = if format == DocumentFormat::Doc {
        doc::read(&body, pictures)
    } else {
        sheets::read(&document, &body, pictures)
    };
    let blocks = match own {
        Some(blocks) => blocks?,
        None => {
            let mut supplement =
                document.as_docx().map(|docx| Supplement::of(docx, &body)).unwrap_or_default();
            drop(document);
            language = language.or(supplement.language.take());
            loss = loss.or(tree.metadata.text_truncated.then(|| "part of it could not be read".into()));
            Converter::new(format, supplement, pictures::crops(&body), pictures).document(tree.sections)?
        }
    };
    let [created, modified] = [tree.metadata.created, tree.metadata.modified].map(|date| iso_date(&date?));
    let language = language.as_deref().and_then(language_tag);
    Ok(Content { blocks, properties: Properties { title, created, modified, language }, loss })
}
