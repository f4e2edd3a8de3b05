//! What a PDF's pages become in Markdown.

mod long_tables;
mod notes;
mod tables;
mod tags;
mod titles;

use lopdf::{Object, dictionary};

use crate::documents::{Pdf, extract, line, markdown, styled};

/// A line from one point to another, each given from the top left of the page.
fn rule((left, top): (u32, u32), (right, bottom): (u32, u32)) -> String {
    format!("{left} {} m {right} {} l S\n", 842 - top, 842 - bottom)
}

/// The borders of every cell between these edges.
fn grid(columns: &[u32], rows: &[u32]) -> String {
    let ends = |edges: &[u32]| (edges[0], edges[edges.len() - 1]);
    let ((left, right), (top, bottom)) = (ends(columns), ends(rows));
    let upright = columns.iter().map(|&x| rule((x, top), (x, bottom)));
    upright.chain(rows.iter().map(|&y| rule((left, y), (right, y)))).collect()
}

/// Lines of text 12 points apart, whose cells are parted by bars and begin at `starts`.
fn rows(starts: &[u32], top: u32, texts: &[&str]) -> String {
    let cells = (0..).zip(texts).flat_map(|(row, text)| {
        text.split('|').zip(starts).map(move |(cell, &x)| line(x, top + 12 * row, cell))
    });
    cells.collect()
}

/// The rows of the tables in some Markdown, with only bars between their cells.
fn table_rows(markdown: &str) -> Vec<String> {
    let rows = markdown.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
    rows.filter(|row| !row.starts_with("---")).map(|row| row.replace(" | ", "|")).collect()
}

#[test]
fn lines_become_headings_paragraphs_and_lists() {
    let page = [
        styled("/Plain 20", 72, 100, "Travel policy"),
        styled("/Bold 10", 72, 130, "Who can apply"),
        line(72, 150, "The council will not pay for travel unless the school is the"),
        line(72, 162, "nearest suitable one."),
        line(72, 186, "1.") + &line(90, 186, "Ask the school"),
        line(100, 200, "\\225") + &line(115, 200, "by phone"),
        line(72, 214, "2.") + &line(90, 214, "Wait"),
    ];
    let read = extract(&Pdf::new(&[page.concat()]).bytes());
    assert_eq!(
        read.text,
        "# Travel policy\n\n## Who can apply\n\nThe council will not pay for travel unless the school is the \
         nearest suitable one.\n\n1. Ask the school\n   - by phone\n2. Wait"
    );
    assert_eq!(read.title.as_deref(), Some("Travel policy"));
}

#[test]
fn running_headers_go_and_a_sentence_runs_on_over_its_footnote_to_the_next_page() {
    let page = |number: u32, body: String| {
        line(72, 40, "SEND policy") + &line(290, 810, &format!("Page {number} of 3")) + &body
    };
    let raised = |x, y| styled("/Plain 6", x, y, "7");
    let first = line(72, 400, "Within 20") + &raised(114, 396) + &line(120, 400, "weeks the council must");
    let note = raised(72, 756) + &styled("/Plain 8", 78, 760, "Regulation 13.");
    let pages =
        [page(1, first + &note), page(2, line(72, 100, "not delay.")), page(3, line(72, 100, "The end."))];
    let read = extract(&Pdf::new(&pages).bytes());
    assert_eq!(
        read.text,
        "[^7]: Regulation 13.\n\nWithin 20[^7] weeks the council must not delay.\n\nThe end."
    );
    let openings: Vec<_> = read.page_starts.iter().map(|&at| &read.text[at..at + 3]).collect();
    assert_eq!(openings, ["[^7", "not", "The"]);
}

#[test]
fn columns_are_read_downwards_in_whatever_order_they_were_drawn() {
    let left = [
        "The council gathers advice from",
        "the school and from the family",
        "and it must do so within six",
        "weeks of its first decision.",
    ];
    let right = [
        "Then it writes a draft plan and",
        "sends it to the parents so that",
        "they can name the school that",
        "they would like for the child.",
    ];
    let column = |x, lines: [&str; 4]| {
        (0..).zip(lines).map(|(row, text)| line(x, 200 + 12 * row, text)).collect::<Vec<_>>()
    };
    let (lefts, rights) = (column(72, left), column(300, right));
    let by_rows: String = lefts.iter().zip(&rights).map(|(left, right)| format!("{left}{right}")).collect();
    for page in [lefts.concat() + &rights.concat(), rights.concat() + &lefts.concat(), by_rows] {
        assert_eq!(markdown(&[page]), format!("{}\n\n{}", left.join(" "), right.join(" ")));
    }
}

#[test]
fn a_word_drawn_later_takes_its_place_and_a_shadow_is_read_once() {
    let shadowed = line(72, 200, "You must") + "1 0 0 1 0.3 0 cm " + &line(72, 200, "You must");
    assert_eq!(
        markdown(&[shadowed + &line(134, 200, "pay the fare.") + &styled("/Bold 10", 116, 200, "not")]),
        "You must not pay the fare."
    );
}

fn cells(rows: &[[&str; 2]]) -> String {
    (0..)
        .zip(rows)
        .map(|(row, [left, right])| line(76, 214 + 20 * row, left) + &line(204, 214 + 20 * row, right))
        .collect()
}

#[test]
fn tables_keep_their_rows_with_or_without_borders() {
    let text = cells(&[["Stage", "Deadline"], ["Apply", "15 January"], ["Appeal", "20 days"]]);
    let borders: String =
        (0..3).map(|row| format!("72 {0} 128 20 re 200 {0} 128 20 re S ", 622 - 20 * row)).collect();
    for page in [text.clone(), borders + &text] {
        assert_eq!(
            markdown(&[page]),
            "| Stage | Deadline |\n| --- | --- |\n| Apply | 15 January |\n| Appeal | 20 days |"
        );
    }
}

#[test]
fn a_table_runs_on_over_pages_with_its_header_once() {
    let borders = "72 622 128 20 re 200 622 128 20 re 72 602 128 20 re 200 602 128 20 re S ";
    let pages = [["Apply", "15 January"], ["Appeal", "20 days"]]
        .map(|row| format!("{borders}{}", cells(&[["Stage", "Deadline"], row])));
    let read = extract(&Pdf::new(&pages).bytes());
    assert_eq!(
        read.text,
        "| Stage | Deadline |\n| --- | --- |\n| Apply | 15 January |\n| Appeal | 20 days |"
    );
    assert!(read.text[read.page_starts[1]..].starts_with("| Appeal"));
}

#[test]
fn a_hyphen_at_the_end_of_a_line_goes_only_if_the_typesetter_put_it_there() {
    let lines = [
        "An assessment of a looked-after child is an assess-",
        "ment like any other, whether the child is looked-",
        "after or not.",
    ];
    let page: String = (0..).zip(lines).map(|(row, text)| line(72, 200 + 12 * row, text)).collect();
    assert_eq!(
        markdown(&[page]),
        "An assessment of a looked-after child is an assessment like any other, whether the child is looked-after or not."
    );
}

#[test]
fn words_are_parted_by_gaps_and_not_by_kerning() {
    assert_eq!(
        markdown(&["BT /Plain 10 Tf 72 500 Td [(tri) -30 (bu) 40 (nal) -280 (hearing)] TJ ET"]),
        "tribunal hearing"
    );
}

#[test]
fn turned_pages_and_text_in_forms_are_read() {
    let mut pdf = Pdf::new(&["0 1 -1 0 700 0 cm /Body Do"]);
    pdf.add_form("Body", &(line(72, 400, "Second line.") + &line(72, 300, "First line.")));
    assert_eq!(extract(&pdf.bytes()).text, "First line.\n\nSecond line.");
    let mut pdf = Pdf::new(&[line(72, 300, "Upside down.")]);
    pdf.pages[0].set("Rotate", 180);
    assert_eq!(extract(&pdf.bytes()).text, "Upside down.");
}

#[test]
fn a_filled_in_field_is_read_beside_its_label() {
    let mut pdf = Pdf::new(&[line(72, 300, "Name:")]);
    let place = [104, 538, 200, 552].map(Object::from).to_vec();
    let field =
        dictionary! { "Subtype" => "Widget", "Rect" => place, "V" => Object::string_literal("Oak School") };
    pdf.pages[0].set("Annots", vec![field.into()]);
    assert_eq!(extract(&pdf.bytes()).text, "Name: Oak School");
}

#[test]
fn text_that_looks_like_markup_stays_text() {
    assert_eq!(markdown(&[line(72, 300, "# <script> [a]\\(b\\) \\033")]), "\\# \\<script> \\[a\\](b)");
}

#[test]
fn a_rising_number_at_the_edge_is_furniture_only_where_a_page_number_stands() {
    let page = |n: usize| {
        styled("/Plain 18", 72, 60, &format!("Year {}", n + 7))
            + &line(72, 400, &"The school reviews the plan. ".repeat(3))
            + &line(72, 740, &format!("Band {}: {} a year", n + 1, 2000 * (n + 1)))
            + &line(72, 775, &format!("Apply by {} March", n + 10))
            + &line(72, 810, &format!("Policy of 2026 {}", n + 3))
    };
    let text = markdown(&[0, 1, 2, 3].map(page));
    for kept in ["Year 8", "Year 10", "Band 2: 4000 a year", "Apply by 11 March"] {
        assert!(text.contains(kept), "{kept}: {text}");
    }
    assert!(!text.contains("Policy"), "{text}");
}

#[test]
fn a_header_whose_names_stand_close_stays_with_its_table() {
    let header = line(76, 194, "Band") + &line(106, 194, "Need");
    let rows = (0..)
        .zip(["A", "B", "C"])
        .map(|(n, band)| line(76, 214 + 20 * n, band) + &line(106, 214 + 20 * n, "Speech"));
    let text = markdown(&[header + &rows.collect::<String>()]);
    assert!(text.starts_with("| Band | Need |\n| --- | --- |\n| A | Speech |"), "{text}");
}

#[test]
fn a_word_in_capitals_is_mended_only_if_it_is_found_whole() {
    let lines = [
        "Each element of the plan that you hold is an ELE-",
        "MENT that the council must send to the SEND-",
        "IASS team.",
    ];
    let text =
        markdown(&[(0..).zip(lines).map(|(n, text)| line(72, 300 + 12 * n, text)).collect::<String>()]);
    assert!(text.contains("ELEMENT") && text.contains("SEND-IASS"), "{text}");
}
