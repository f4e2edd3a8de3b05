//! Opens a PDF with lopdf and hands out its objects, within the limits on inflation.
//!
//! What this, `decrypt` and `packed` assume of lopdf beyond its documentation is pinned by the tests in
//! `tests/it/pdf_files/library.rs`.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

use libdeflater::{DecompressionError, Decompressor};
use lopdf::xref::{XrefEntry, XrefRecovery};
use lopdf::{DecompressError, Dictionary, Document, LoadOptions, Object, ObjectId, Stream, dictionary};
use rustc_hash::FxHashMap;

use super::Error;
use super::decrypt::{decrypt, with_key_hidden};
use super::packed::Packed;

pub const STREAM_LIMIT_MB: usize = 128;
/// Most streams of real files grow by less than this.
const USUAL_INFLATION: usize = 8;
/// No real stream has more than three.
const MOST_FILTERS: usize = 8;

pub struct File {
    document: Document,
    was_decrypted: bool,
    /// Object streams by number, inflated when first needed.
    packed: FxHashMap<u32, OnceCell<Option<Packed>>>,
    /// With room for its output. Setting these up for each small stream would cost more than inflating it.
    inflater: RefCell<(Decompressor, Vec<u8>)>,
    /// A stream was over the limit. Look-ups cannot fail, so `check` reports it afterwards.
    over_limit: Cell<bool>,
    /// A stream was missing or corrupt since `take_damage` was last called.
    damaged: Cell<bool>,
}

impl File {
    pub fn open(body: &mut [u8]) -> Result<Self, Error> {
        let file = with_key_hidden(body, |body| Self::load(body, false))?;
        let is_sound = file.document.xref_recovery != Some(XrefRecovery::Reconstructed)
            && file.catalog().and_then(|catalog| file.dictionary(catalog, b"Pages")).is_some();
        if is_sound {
            return Ok(file);
        }
        match Self::load(body, true) {
            // lopdf cannot salvage every file that the empty password opens.
            Err(Error::Encrypted) if file.was_decrypted => Ok(file.with_members_indexed()),
            salvaged => salvaged,
        }
    }

    /// An index that was rebuilt by scanning lacks what the object streams hold.
    fn with_members_indexed(mut self) -> Self {
        let mut containers: Vec<u32> = self.packed.keys().copied().collect();
        containers.sort_unstable();
        for container in containers {
            let numbers: Vec<u32> = self.members(container).into_iter().flat_map(Packed::numbers).collect();
            for number in numbers {
                self.document.reference_table.insert(number, XrefEntry::Compressed { container, index: 0 });
            }
        }
        self
    }

    /// With `salvage`, objects are found by scanning the file, whatever its index says.
    fn load(body: &[u8], salvage: bool) -> Result<Self, Error> {
        let load = |body: &[u8]| {
            let options = LoadOptions {
                filter: Some(if salvage { unpack_all } else { leave_packed }),
                force_reconstruct: salvage,
                ..LoadOptions::with_max_decompressed_size(STREAM_LIMIT_MB << 20)
            };
            Document::load_mem_with_options(body, options)
        };
        let mut document = match load(body) {
            Err(error) if is_over_limit(&error) => return Err(Error::Inflation),
            // A file that was cut short may have lost its catalogue and kept its pages.
            Err(error) => {
                load(&[body, SPARE_CATALOGUE].concat()).map_err(|_| Error::Damaged(error.to_string()))?
            }
            Ok(document) => document,
        };
        let was_decrypted = decrypt(&mut document)?;
        // When salvaging, lopdf sees the entry, and removes it if the empty password opens the file.
        if document.trailer.has(b"Encrypt") {
            return Err(Error::Encrypted);
        }
        let packed = document.objects.iter().filter(|(_, object)| wrapped_stream(object).is_some());
        let packed = packed.map(|(id, _)| (id.0, OnceCell::new())).collect();
        let inflater = RefCell::new((Decompressor::new(), Vec::new()));
        Ok(Self {
            document,
            was_decrypted,
            packed,
            inflater,
            over_limit: Cell::new(false),
            damaged: Cell::new(false),
        })
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.over_limit.get() { Err(Error::Inflation) } else { Ok(()) }
    }

    pub fn note_damage(&self) {
        self.damaged.set(true);
    }

    pub fn take_damage(&self) -> bool {
        self.damaged.take()
    }

    pub fn catalog(&self) -> Option<&Dictionary> {
        self.dictionary(&self.document.trailer, b"Root")
    }

    pub fn info(&self) -> Option<&Dictionary> {
        self.dictionary(&self.document.trailer, b"Info")
    }

    /// Every unpacked dictionary, in the order of their numbers.
    pub fn dictionaries(&self) -> impl Iterator<Item = &Dictionary> {
        self.document.objects.values().filter_map(|object| object.as_dict().ok())
    }

    /// Follows references, though not round a loop.
    pub fn resolve<'a>(&'a self, mut object: &'a Object) -> Option<&'a Object> {
        for _ in 0..8 {
            let Object::Reference(id) = object else { return Some(object) };
            object = self.document.objects.get(id).or_else(|| self.container_of(*id)?.get(id.0))?;
        }
        None
    }

    /// An object, which is not kept if it has to be parsed. A long file's tags would take tens of megabytes.
    pub fn peek(&self, id: ObjectId) -> Option<Cow<'_, Object>> {
        let parse = || self.container_of(id)?.parse(id.0).map(Cow::Owned);
        self.document.objects.get(&id).map(Cow::Borrowed).or_else(parse)
    }

    /// False if what `object` refers to surely lacks `name`, which is told without parsing it.
    pub fn may_have(&self, object: &Object, name: &[u8]) -> bool {
        let source = object.as_reference().ok().and_then(|id| self.container_of(id)?.source(id.0));
        // A name's letters may be written as `#41`, and an object may only refer to another.
        source.is_none_or(|source| {
            memchr::memchr2_iter(name[0], b'#', source)
                .any(|at| source[at] == b'#' || source[at..].starts_with(name))
                || !source.trim_ascii_start().starts_with(b"<<")
        })
    }

    fn container_of(&self, id: ObjectId) -> Option<&Packed> {
        let &XrefEntry::Compressed { container, .. } = self.document.reference_table.get(id.0)? else {
            return None;
        };
        self.members(container)
    }

    fn members(&self, container: u32) -> Option<&Packed> {
        let members = self.packed.get(&container)?.get_or_init(|| {
            let stream = wrapped_stream(self.document.objects.get(&(container, 0))?)?;
            Packed::new(
                self.content(stream).into_owned(),
                stream.dict.get(b"First").ok()?.as_i64().ok()?.try_into().ok()?,
            )
        });
        members.as_ref()
    }

    pub fn get<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> Option<&'a Object> {
        // Most dictionaries are so small that looking through one is quicker than hashing a key.
        self.resolve(match from.len() {
            ..16 => from.iter().find(|(own, _)| *own == key)?.1,
            _ => from.as_hashmap().get(key)?,
        })
    }

    pub fn dictionary<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
        self.get(from, key)?.as_dict().ok()
    }

    pub fn name<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> Option<&'a [u8]> {
        self.get(from, key)?.as_name().ok()
    }

    pub fn number(&self, from: &Dictionary, key: &[u8]) -> Option<f32> {
        self.get(from, key)?.as_float().ok()
    }

    pub fn numbers<const N: usize>(&self, from: &Dictionary, key: &[u8]) -> Option<[f32; N]> {
        let numbers: Vec<f32> =
            self.items(from, key).take(N).filter_map(|item| item.as_float().ok()).collect();
        numbers.try_into().ok()
    }

    pub fn text(&self, from: &Dictionary, key: &[u8]) -> Option<String> {
        lopdf::decode_text_string(self.get(from, key)?).ok()
    }

    /// The members of an array, with `Null` for any that is missing. A lone object is an array of one.
    pub fn items<'a>(
        &'a self,
        from: &'a Dictionary,
        key: &[u8],
    ) -> impl Iterator<Item = &'a Object> + use<'a> {
        let items = match self.get(from, key) {
            Some(Object::Array(items)) => items.as_slice(),
            _ => from.as_hashmap().get(key).map(std::slice::from_ref).unwrap_or_default(),
        };
        items.iter().map(|item| self.resolve(item).unwrap_or(&Object::Null))
    }

    /// The decoded content of the stream under a key.
    pub fn stream<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> Option<Cow<'a, [u8]>> {
        Some(self.content(self.get(from, key)?.as_stream().ok()?))
    }

    /// As much of a stream's content as can be decoded.
    pub fn content<'a>(&self, stream: &'a Stream) -> Cow<'a, [u8]> {
        let mut content = Cow::from(&stream.content);
        let filters = self.items(&stream.dict, b"Filter").filter_map(|filter| filter.as_name().ok());
        let parameters: Vec<&Object> = self.items(&stream.dict, b"DecodeParms").collect();
        for (place, filter) in filters.take(MOST_FILTERS).enumerate() {
            if content.is_empty() || self.over_limit.get() {
                return Cow::default();
            }
            // A lone dictionary is often given for the last of several filters.
            let own = if parameters.len() == 1 { parameters.first() } else { parameters.get(place) };
            content = self.decode(&content, filter, own.and_then(|own| own.as_dict().ok())).into();
        }
        content
    }

    fn decode(&self, encoded: &[u8], filter: &[u8], parameters: Option<&Dictionary>) -> Vec<u8> {
        let limit = STREAM_LIMIT_MB << 20;
        // lopdf gives what it can of a corrupt stream without saying so, and the reader should be told.
        if matches!(filter, b"FlateDecode" | b"Fl") {
            match self.inflate(encoded, limit) {
                Ok(content) if parameters.is_none() => return content,
                Ok(_) => {}
                Err(DecompressionError::InsufficientSpace) => {
                    self.over_limit.set(true);
                    return Vec::new();
                }
                Err(DecompressionError::BadData) => self.note_damage(),
            }
        }
        // lopdf follows no reference while it decodes.
        let direct = |(key, value): (&Vec<u8>, _)| Some((key.clone(), self.resolve(value)?.clone()));
        let parameters: Dictionary = parameters.into_iter().flatten().filter_map(direct).collect();
        let keys = dictionary! { "Filter" => Object::Name(filter.to_vec()), "DecodeParms" => parameters };
        Stream::new(keys, encoded.to_vec()).decompressed_content_with_limit(limit).unwrap_or_else(|error| {
            if is_over_limit(&error) { &self.over_limit } else { &self.damaged }.set(true);
            Vec::new()
        })
    }

    /// libdeflate needs room for the whole stream, which few say the size of.
    fn inflate(&self, deflated: &[u8], limit: usize) -> Result<Vec<u8>, DecompressionError> {
        let (inflater, room) = &mut *self.inflater.borrow_mut();
        let mut size = deflated.len() * USUAL_INFLATION;
        loop {
            if room.len() < size.min(limit) {
                *room = vec![0; size.min(limit)];
            }
            match inflater.zlib_decompress(deflated, room) {
                Ok(length) => return Ok(room[..length].to_vec()),
                Err(DecompressionError::InsufficientSpace) if room.len() < limit => size = room.len() * 4,
                Err(error) => return Err(error),
            }
        }
    }
}

const SPARE_CATALOGUE: &[u8] =
    b"\nendstream\nendobj\n999999 0 obj\n<</Type/Catalog>>\nendobj\ntrailer\n<</Root 999999 0 R>>\n";

fn is_over_limit(error: &lopdf::Error) -> bool {
    matches!(error, lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }))
}

/// Drops the pixels of images as they are loaded, which are most of a file's bulk.
fn drop_pixels(object: &mut Object) {
    if let Object::Stream(stream) = object
        && matches!(stream.dict.as_hashmap().get(&b"Subtype"[..]), Some(Object::Name(name)) if name == b"Image")
    {
        // lopdf would read an empty stream again.
        stream.content = vec![0];
    }
}

/// The load filter that lets lopdf unpack object streams. It keeps what is returned for their members.
fn unpack_all(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    drop_pixels(object);
    Some((id, if object.as_stream().is_ok() { Object::Null } else { object.clone() }))
}

/// The load filter that hides each object stream from lopdf inside an array. For objects that are not
/// packed, lopdf keeps the one that it lent us and ignores the one returned.
fn leave_packed(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    if matches!(object, Object::Stream(stream) if stream.dict.has_type(b"ObjStm")) {
        *object = Object::Array(vec![std::mem::replace(object, Object::Null)]);
    }
    drop_pixels(object);
    Some((id, Object::Null))
}

fn wrapped_stream(object: &Object) -> Option<&Stream> {
    let Object::Array(wrapper) = object else { return None };
    wrapper.first()?.as_stream().ok()
}
