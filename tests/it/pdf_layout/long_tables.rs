//! Tables, and rows of tables, that run over pages.

use super::{grid, rows, table_rows};
use crate::documents::{Extracted, Pdf, extract, styled};

/// A page with one ruled row for each text.
fn page(texts: &[&str]) -> String {
    let tops: Vec<u32> = (0..=texts.len() as u32).map(|row| 200 + 20 * row).collect();
    let cells: String =
        tops.iter().zip(texts).map(|(top, text)| rows(&[76, 204], top + 14, &[text])).collect();
    grid(&[72, 200, 500], &tops) + &cells
}

fn openings(read: &Extracted) -> Vec<&str> {
    read.page_starts.iter().map(|&at| &read.text[at..at + 6]).collect()
}

#[test]
fn a_row_that_runs_over_pages_stays_one_row_and_each_page_starts_within_it() {
    let read = extract(
        &Pdf::new(&[
            page(&["Question|Answer", "How do you help?|We assess each child and"]),
            page(&["|write a plan."]),
            page(&["|Reviews are termly.", "Who do I ask?|The SENCO."]),
            page(&["When?|Any day."]),
        ])
        .bytes(),
    );
    assert_eq!(
        table_rows(&read.text),
        [
            "Question|Answer",
            "How do you help?|We assess each child and write a plan. Reviews are termly.",
            "Who do I ask?|The SENCO.",
            "When?|Any day."
        ]
    );
    assert_eq!(openings(&read), ["| Ques", "write ", "Review", "| When"]);
}

#[test]
fn a_label_that_is_cut_by_the_page_is_whole_beneath_a_repeated_header() {
    let pages = [
        page(&["Question|Answer", "How do you help my|We meet you each"]),
        page(&["Question|Answer", "child?|term."]),
    ];
    let read = extract(&Pdf::new(&pages).bytes());
    assert_eq!(
        table_rows(&read.text),
        ["Question|Answer", "How do you help my child?|We meet you each term."]
    );
}

#[test]
fn figures_on_the_next_page_are_never_added_to_the_row_above() {
    let read = extract(&Pdf::new(&[page(&["Band|Top-up", "A|1,200"]), page(&["|4,300", "C|9,750"])]).bytes());
    assert_eq!(table_rows(&read.text), ["Band|Top-up", "A|1,200", "|4,300", "C|9,750"]);
}

#[test]
fn a_table_with_a_header_of_its_own_is_a_new_table() {
    let headed = |left: &str, right: &str, row: &str| {
        page(&["", row]) + &styled("/Bold 10", 76, 214, left) + &styled("/Bold 10", 204, 214, right)
    };
    let read = extract(
        &Pdf::new(&[headed("Band", "Top-up", "A|1,200"), headed("Stage", "Weeks", "Draft|16")]).bytes(),
    );
    assert_eq!(read.text.matches("| --- | --- |").count(), 2, "{}", read.text);
}

#[test]
fn a_label_that_is_merged_down_past_the_page_labels_the_rows_there() {
    let first = grid(&[72, 200, 500], &[200, 220, 260])
        + &super::rule((200, 240), (500, 240))
        + &rows(&[76, 204], 214, &["Band|Top-up"])
        + &rows(&[76, 204], 234, &["A|1,200"])
        + &rows(&[204], 254, &["1,500"]);
    let read = extract(&Pdf::new(&[first, page(&["|1,800", "B|4,300"])]).bytes());
    assert_eq!(table_rows(&read.text), ["Band|Top-up", "A|1,200", "A|1,500", "A|1,800", "B|4,300"]);
}
