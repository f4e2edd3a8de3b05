//! XML as a flat run of tags and text, with entities resolved.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

pub enum Node<'a> {
    Open(Tag<'a>),
    Close,
    /// One stretch of text may come in several pieces.
    Text(Cow<'a, str>),
}

pub struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    /// With its prefix, as written.
    pub fn name(&self) -> &str {
        self.0.name().into_inner()
    }

    pub fn local_name(&self) -> &str {
        self.name().rsplit(':').next().unwrap_or_default()
    }

    pub fn number<Number: FromStr>(&self, attribute: &str) -> Option<Number> {
        self.attribute(attribute)?.parse().ok()
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        self.0.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()
    }
}

/// The opening tags, up to any fault.
pub fn tags(xml: &str) -> impl Iterator<Item = Tag<'_>> {
    Nodes::of(xml)
        .map_while(Result::ok)
        .filter_map(|node| if let Node::Open(tag) = node { Some(tag) } else { None })
}

pub struct Nodes<'a>(Reader<&'a [u8]>);

impl<'a> Nodes<'a> {
    pub fn of(xml: &'a str) -> Self {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self(reader)
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = quick_xml::Result<Node<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            return Some(Ok(match self.0.read_event() {
                Ok(Event::Start(tag)) => Node::Open(Tag(tag)),
                Ok(Event::End(_)) => Node::Close,
                Ok(Event::Text(text)) => Node::Text(text.into_inner()),
                Ok(Event::CData(text)) => Node::Text(text.into_inner()),
                Ok(Event::GeneralRef(entity)) => Node::Text(match entity.resolve_char_ref() {
                    Ok(Some(character)) => character.to_string().into(),
                    _ => escape::resolve_xml_entity(&entity).unwrap_or_default().into(),
                }),
                Ok(Event::Eof) => return None,
                Ok(_) => continue,
                Err(error) => return Some(Err(error)),
            }));
        }
    }
}
