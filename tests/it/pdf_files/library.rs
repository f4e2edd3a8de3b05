//! What we rely on in lopdf that its documentation does not promise. A new version must pass these.

use lopdf::{
    Document, EncryptionState, LoadOptions, Object, ObjectId, ObjectStream, Stream, dictionary, encryption,
};

use super::{locked, two_pages};

fn load(bytes: &[u8], filter: fn(ObjectId, &mut Object) -> Option<(ObjectId, Object)>) -> Document {
    Document::load_mem_with_options(bytes, LoadOptions { filter: Some(filter), ..LoadOptions::default() })
        .unwrap()
}

fn packed() -> Vec<u8> {
    let mut bytes = Vec::new();
    two_pages().finish().save_modern(&mut bytes).unwrap();
    bytes
}

fn has_catalog(document: &Document) -> bool {
    document.objects.values().any(|object| object.as_dict().is_ok_and(|it| it.has_type(b"Catalog")))
}

fn has_content(document: &Document, words: &[u8]) -> bool {
    let mut streams = document.objects.values().flat_map(Object::as_stream);
    streams.any(|stream| memchr::memmem::find(&stream.content, words).is_some())
}

#[test]
fn a_load_filter_changes_a_loose_object_in_place_and_a_packed_one_by_what_it_returns() {
    let document = load(&packed(), |id, object| {
        if let Object::Stream(stream) = object {
            stream.dict.set("Seen", true);
        }
        Some((id, Object::Null))
    });
    let streams: Vec<_> = document.objects.values().flat_map(Object::as_stream).collect();
    assert!(streams.len() >= 2 && streams.iter().all(|stream| stream.dict.has(b"Seen")));
    assert!(!has_catalog(&document));
}

#[test]
fn an_object_stream_that_a_filter_wraps_stays_packed_and_indexed() {
    let document = load(&packed(), |id, object| {
        if object.as_stream().is_ok_and(|stream| stream.dict.has_type(b"ObjStm")) {
            *object = Object::Array(vec![object.clone()]);
        }
        Some((id, object.clone()))
    });
    let root = document.trailer.get(b"Root").unwrap().as_reference().unwrap();
    assert!(!has_catalog(&document) && document.reference_table.get(root.0).unwrap().is_compressed());
}

#[test]
fn an_object_stream_needs_only_its_count_and_first_offset() {
    let stream = Stream::new(dictionary! { "N" => 1, "First" => 4 }, b"1 0 /Name ".to_vec());
    assert_eq!(ObjectStream::new(&stream).unwrap().objects[&(1, 0)], Object::Name(b"Name".into()));
}

#[test]
fn a_file_whose_key_is_hidden_loads_as_it_is_and_can_be_decrypted_later() {
    let mut bytes = locked("");
    let key = memchr::memmem::rfind(&bytes, b"/Encrypt").unwrap();
    bytes[key + 1] = b'e';
    let mut document = Document::load_mem(&bytes).unwrap();
    assert!(has_catalog(&document) && !has_content(&document, b"January"));
    let entry = document.trailer.remove(b"encrypt").unwrap();
    document.trailer.set("Encrypt", entry);
    let state = EncryptionState::decode(&document, "").unwrap();
    for (&id, object) in document.objects.iter_mut().filter(|(_, object)| object.as_stream().is_ok()) {
        encryption::decrypt_object(&state, id, object).unwrap();
    }
    assert!(has_content(&document, b"January"));
}

#[test]
fn loading_removes_the_key_only_if_the_empty_password_opens_the_file() {
    let has_key = |password| Document::load_mem(&locked(password)).unwrap().trailer.has(b"Encrypt");
    assert_eq!([has_key(""), has_key("secret")], [false, true]);
}
