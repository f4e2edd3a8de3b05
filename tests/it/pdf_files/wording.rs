//! Nothing in a PDF goes missing or is garbled in silence.

use std::process::Command;

use lopdf::{Dictionary, Object, Stream, dictionary};

use super::visibility::numbers;
use super::{grey_image, two_pages};
use crate::documents::{Extracted, Pdf, bytes_of, extract, extract_file, line, markdown, saved, styled};

const PROSE: [&str; 3] = [
    "Parents can ask the council to assess their child at any point in the year.",
    "The council must answer within six weeks, and give reasons when it refuses.",
    "Schools should hold a review with the family before the end of every term.",
];

fn without_tesseract(body: &[u8]) -> Extracted {
    extract_file(saved(body).path(), |command| command.env("PATH", "/nowhere"))
}

/// Lines in Helvetica, with these entries in its map to Unicode.
fn mapped(lines: &[&str], entries: &str) -> Vec<u8> {
    let content: String =
        (0..).zip(lines).map(|(row, text)| styled("/Mapped 12", 72, 200 + 15 * row, text)).collect();
    let mut pdf = Pdf::new(&[content]);
    let map = format!("1 begincodespacerange <00> <FF> endcodespacerange {entries}");
    let map = pdf.document.add_object(Stream::new(dictionary! {}, map.into()));
    pdf.fonts
        .set("Mapped", dictionary! { "Subtype" => "Type1", "BaseFont" => "Helvetica", "ToUnicode" => map });
    pdf.bytes()
}

fn shifted(by: u8) -> Vec<u8> {
    let entry = |letter: u8| format!("<{letter:02x}> <00{:02x}>", b'a' + (letter - b'a' + by) % 26);
    mapped(&PROSE, &format!("26 beginbfchar {} endbfchar", (b'a'..=b'z').map(entry).collect::<String>()))
}

#[test]
fn a_ligature_is_mended_whatever_it_is_mapped_to() {
    for target in ["019F", "DBC0DD9F", "E012", "004F", "0035", "0028", "002D", "0398"] {
        let file = mapped(
            &["Addi#onal educa#on and ac#vi#es are op#onal."],
            &format!("1 beginbfchar <23> <{target}> endbfchar"),
        );
        assert_eq!(extract(&file).text, "Additional education and activities are optional.", "{target}");
    }
}

#[test]
fn signs_and_capitals_inside_sound_words_stay() {
    let text =
        "We'll re-explore so-called PRoW maps, self-esteem and/or YouTube on an iPad: office@a.example";
    assert_eq!(markdown(&[line(72, 300, text)]), text);
}

#[test]
fn letters_that_cannot_be_mended_are_reported() {
    for line in ["Ask the head#eacher.", "The plan will cost you ##0 pounds a year."] {
        let file = mapped(&[line], "1 beginbfchar <23> <E012> endbfchar");
        extract(&file).assert_status("ok", "some letters could not be read on page 1");
    }
}

#[test]
fn gibberish_is_never_ok_and_other_languages_are() {
    for by in 1..26 {
        without_tesseract(&shifted(by)).assert_status("no_text_layer", "garbled on page 1");
    }
    for text in [
        [
            "Waalidiintu waxay golaha weydiisan karaan qiimeyn ku saabsan baahiyaha",
            "waxbarasho ee gaarka ah ee ilmahooda, wakhti kasta oo sannadka ka mid ah.",
        ],
        [
            "Gall rhieni ofyn i'r cyngor asesu anghenion dysgu ychwanegol eu plentyn.",
            "Rhaid i'r cyngor ymateb o fewn chwe wythnos a rhoi rhesymau dros wrthod.",
        ],
        [
            "Rodzice w kazdej chwili moga poprosic gmine o ocene potrzeb swojego dziecka.",
            "Gmina musi odpowiedziec w ciagu szesciu tygodni i podac przyczyny odmowy.",
        ],
    ] {
        assert_eq!(without_tesseract(&mapped(&text, "")).text_detail, None, "{text:?}");
    }
}

#[test]
#[ignore = "needs tesseract"]
fn gibberish_is_read_from_the_picture_of_its_page() {
    let read = extract(&shifted(3));
    read.assert_status("ocr", "OCR read page 1");
    assert!(read.text.contains(PROSE[1]), "{read:?}");
}

#[test]
fn actual_text_stands_in_for_what_is_drawn() {
    let span = |actual: &str, drawn: &str| format!("/Span <</ActualText ({actual})>> BDC ({drawn}) Tj EMC ");
    let parts = [
        "(The o) Tj ".into(),
        span("ffi", "#"),
        "(ce ) Tj ".into(),
        span("opens at nine sharp", "xxxxx yy zzzz"),
    ];
    assert_eq!(
        markdown(&[format!("BT /Plain 10 Tf 72 500 Td {} ET", parts.concat())]),
        "The office opens at nine sharp"
    );
}

#[test]
fn a_link_over_two_lines_keeps_its_address_and_only_its_own_words() {
    let mut pdf = Pdf::new(&[line(72, 300, "The Local Offer lists all the services. Read the Local")
        + &line(72, 312, "Offer, then call us.")]);
    let link = |area: [i32; 4]| {
        let action =
            dictionary! { "S" => "URI", "URI" => Object::string_literal("https://example.org/offer") };
        Object::from(dictionary! { "Subtype" => "Link", "Rect" => numbers(area), "A" => action })
    };
    pdf.pages[0].set("Annots", vec![link([280, 540, 310, 550]), link([71, 528, 95, 538])]);
    assert_eq!(
        extract(&pdf.bytes()).text,
        "The Local Offer lists all the services. Read the [Local Offer](https://example.org/offer), then call us."
    );
}

fn with_figure(picture: Stream) -> Vec<u8> {
    let mut pdf = Pdf::new(&[line(72, 200, "Above.")
        + "q 450 0 0 100 72 500 cm /Figure Do Q "
        + &line(72, 400, "Below.")]);
    pdf.objects.set("Figure", pdf.document.add_object(picture));
    pdf.bytes()
}

#[test]
fn a_figure_leaves_a_placeholder_where_it_stands() {
    assert_eq!(extract(&with_figure(grey_image(1, 1, &[90]))).text, "Above.\n\n(Image)\n\nBelow.");
}

#[test]
#[ignore = "needs tesseract, and pdftoppm to make the picture"]
fn a_picture_of_text_on_a_typed_page_is_read_where_it_stands() {
    let typed = saved(&Pdf::new(&[styled("/Plain 12", 10, 50, PROSE[1])]).bytes());
    let arguments = ["-gray", "-r", "216", "-W", "1350", "-H", "300"];
    let picture = Command::new("pdftoppm").args(arguments).arg(typed.path()).output().unwrap().stdout;
    let read = extract(&with_figure(grey_image(1350, 300, &picture[picture.len() - 1350 * 300..])));
    read.assert_status("ocr", "OCR read page 1");
    assert_eq!(read.text, format!("Above.\n\n(Image)\n\n{}\n\nBelow.", PROSE[1]));
}

fn with_catalog(entries: impl FnOnce(&mut lopdf::Document) -> Dictionary) -> Vec<u8> {
    let mut document = Pdf::new(&[line(72, 300, "Please wait...")]).finish();
    let entries = entries(&mut document);
    document.catalog_mut().unwrap().extend(&entries);
    bytes_of(document)
}

#[test]
fn a_dynamic_form_says_that_it_is_not_read() {
    let form = with_catalog(|_| dictionary! { "AcroForm" => dictionary! { "XFA" => Vec::<Object>::new() } });
    extract(&form).assert_status("no_text_layer", "XFA form");
}

#[test]
fn a_portfolio_is_its_documents() {
    let portfolio = with_catalog(|document| {
        let content = document.add_object(Stream::new(dictionary! {}, two_pages().bytes()));
        let file = dictionary! { "F" => Object::string_literal("dates.pdf"), "EF" => dictionary! { "F" => content } };
        let files = dictionary! { "Names" => vec![Object::string_literal("0"), file.into()] };
        dictionary! { "Collection" => dictionary! {}, "Names" => dictionary! { "EmbeddedFiles" => files } }
    });
    assert_eq!(extract(&portfolio).text, format!("# dates.pdf\n\n{}", super::TWO_PAGES));
}
