//! Footnotes, which never come within a sentence, a list or a table.

use super::{grid, rows};
use crate::documents::{line, markdown, styled};

fn note(number: &str, y: u32, text: &str) -> String {
    styled("/Plain 5", 72, y - 3, number) + &styled("/Plain 8", 77, y, text)
}

fn item(y: u32, text: &str) -> String {
    line(72, y, "\\225") + &line(90, y, text)
}

#[test]
fn a_list_runs_on_past_the_notes_of_its_pages() {
    let pages = [
        line(72, 400, "The council must:")
            + &item(420, "Ask the parents for their views")
            + &note("1", 660, "Section 19."),
        item(200, "Ask the school for its advice") + &note("2", 660, "Regulation 6."),
        item(200, "Decide") + &line(72, 260, "Then it writes."),
    ];
    assert_eq!(
        markdown(&pages),
        "[^1]: Section 19.\n\nThe council must:\n\n- Ask the parents for their views\n- Ask the school for its advice\n\
         - Decide\n\n[^2]: Regulation 6.\n\nThen it writes."
    );
}

#[test]
fn a_note_of_several_paragraphs_or_pages_is_one_note() {
    let pages = [
        line(72, 400, "Parents who disagree with the council may appeal to")
            + &note("1", 640, "See the Code.")
            + &styled("/Plain 8", 72, 652, "It was last revised when the"),
        line(72, 200, "the tribunal within two months of its letter.")
            + &styled("/Plain 8", 72, 650, "law changed."),
    ];
    assert_eq!(
        markdown(&pages),
        "[^1]: See the Code. It was last revised when the law changed.\n\n\
         Parents who disagree with the council may appeal to the tribunal within two months of its letter."
    );
}

#[test]
fn a_note_at_the_foot_of_a_column_does_not_part_its_sentence() {
    let left = rows(&[72], 600, &["The council gathers advice from", "the school and then it writes to"]);
    let page =
        left + &note("1", 660, "Regulation 6.") + &rows(&[320], 600, &["the parents with its decision."]);
    assert!(markdown(&[page]).contains("writes to the parents"));
}

#[test]
fn a_number_that_is_not_raised_opens_a_note_only_if_the_text_refers_to_it() {
    let body = line(72, 400, "A plan takes twenty weeks at the most") + &styled("/Plain 6", 244, 396, "3");
    let small = |text| markdown(&[body.clone() + &styled("/Plain 8", 72, 700, text)]);
    assert!(small("3 Regulation 13.").ends_with("[^3]: Regulation 13."));
    assert!(small("4 Mill Lane").ends_with("\n\n4 Mill Lane"));
}

#[test]
fn a_table_runs_on_past_a_note() {
    let part = |texts: &[&str]| grid(&[72, 200, 400], &[190, 203, 216]) + &rows(&[76, 204], 200, texts);
    let text = markdown(&[
        part(&["Stage|Weeks", "Assess|6"]) + &note("1", 660, "At most."),
        part(&["Draft|16", "Issue|20"]),
    ]);
    assert!(text.contains("| Assess | 6 |\n| Draft | 16 |") && text.contains("[^1]: At most."), "{text}");
}
