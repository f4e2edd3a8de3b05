//! Content streams as producers really write and encode them.

use std::io::Write;

use lopdf::{Dictionary, Object, Stream, dictionary};

use crate::documents::{Extracted, Pdf, extract, line};

fn read(content: &[&[u8]]) -> Extracted {
    extract(&Pdf::new(&[content.concat()]).bytes())
}

/// `keys` makes the stream's dictionary, with a way to turn an object into a reference.
fn read_encoded(encoded: &[u8], keys: fn(&mut dyn FnMut(Object) -> Object) -> Dictionary) -> Extracted {
    let mut pdf = Pdf::new(&[""]);
    let keys = keys(&mut |object| pdf.document.add_object(object).into());
    pdf.pages[0].set("Contents", pdf.document.add_object(Stream::new(keys, encoded.to_vec())));
    extract(&pdf.bytes())
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn the_words_after_an_inline_image_are_read() {
    let image = b"BI /W 4 /H 1 /BPC 8 /CS /G ID ";
    for pixels in
        [&b"\xff\xff\xff\xffEI "[..], b" EI (abc\nEI\n", b"\xff\nEI\0", b"EI \xff\nEI\n%\xe9\n", b"EI x EI "]
    {
        let read = read(&[image, pixels, line(72, 200, "Apply by May.").as_bytes()]);
        assert_eq!(
            (read.text.trim(), read.text_detail),
            ("Apply by May.", None),
            "{}",
            pixels.escape_ascii()
        );
    }
    read(&[line(72, 200, "Apply by May.").as_bytes(), image, b"\xff\xff"]).assert_status("ok", "damaged");
}

#[test]
fn a_badly_written_number_is_still_one_operand() {
    for number in ["0.00-5", "1e-5", "-1.5E-05", "0.0.1", "--0"] {
        let content =
            format!("BT /Plain 12 Tf 1 0 {number} 1 72 600 Tm [(You must ) {number} (not pay.)] TJ ET");
        assert_eq!(read(&[content.as_bytes()]).text.trim(), "You must not pay.", "{number}");
    }
}

#[test]
fn filters_and_their_parameters_may_be_references_or_lists() {
    let content = line(72, 200, "Apply by May.");
    // Each row of one byte opens with the number of PNG's "no filter".
    let rows: Vec<u8> = content.bytes().flat_map(|byte| [0, byte]).collect();
    for read in [
        read_encoded(content.as_bytes(), |_| dictionary! { "Filter" => Vec::<Object>::new() }),
        read_encoded(
            &deflated(content.as_bytes()),
            |refer| dictionary! { "Filter" => refer(vec!["FlateDecode".into()].into()) },
        ),
        read_encoded(&deflated(&rows), |refer| {
            let parameters = dictionary! { "Predictor" => refer(12.into()), "Columns" => 1 };
            dictionary! { "Filter" => "FlateDecode", "DecodeParms" => refer(parameters.into()) }
        }),
    ] {
        assert_eq!((read.text.trim(), read.text_detail), ("Apply by May.", None));
    }
}

#[test]
fn a_stream_that_breaks_off_is_reported_however_its_filter_is_written() {
    let content: String =
        (0..40).map(|row| line(72, 100 + 15 * row, &format!("Rule {} applies.", row * 7919))).collect();
    let whole = deflated(content.as_bytes());
    let cut = &whole[..whole.len() * 2 / 3];
    let hex: String = cut.iter().map(|byte| format!("{byte:02x}")).collect();
    for read in [
        read_encoded(cut, |_| dictionary! { "Filter" => vec!["FlateDecode".into()] }),
        read_encoded(cut, |_| dictionary! { "Filter" => "FlateDecode", "DecodeParms" => Object::Null }),
        read_encoded(
            hex.as_bytes(),
            |_| dictionary! { "Filter" => vec!["ASCIIHexDecode".into(), "FlateDecode".into()] },
        ),
    ] {
        read.assert_status("ok", "damaged at page 1");
    }
}
