//! What only RTF can say, or says in a way of its own.

use crate::documents::extract;

fn text(body: &str) -> String {
    extract(format!(r"{{\rtf1{body}}}").as_bytes()).text
}

#[test]
fn a_font_has_its_own_character_set() {
    assert_eq!(
        text(r"{\fonttbl{\f0 Arial;}{\f1\fcharset238 Arial CE;}}\f1 \'a3\'f3d\'9f \f0 \'a35"),
        "Łódź £5"
    );
}

#[test]
fn a_tracked_change_reads_as_accepted() {
    assert_eq!(text(r"Allow {\deleted 26\u163?}{\revised 20} weeks.{\v\footnote Unseen}"), "Allow 20 weeks.");
}

#[test]
fn a_cell_after_a_wide_one_keeps_its_column() {
    let rows = r"\trowd\cellx10\cellx20\cellx30\intbl Band\cell Age\cell Sum\cell\row
        \trowd\cellx21\cellx30\intbl All\cell 5\cell\row";
    assert_eq!(text(rows), "| Band | Age | Sum |\n| --- | --- | --- |\n| All |  | 5 |");
}

#[test]
fn a_text_box_follows_its_paragraph_unless_it_is_hidden() {
    let shape = |hidden, words| {
        format!(r"{{\shp{{\*\shpinst{{\sp{{\sn fHidden}}{{\sv {hidden}}}}}{{\shptxt {words}\par}}}}}}")
    };
    assert_eq!(
        text(&format!(r"Ask {}{}first.\par", shape(1, "Unseen"), shape(0, "Boxed."))),
        "Ask first.\n\nBoxed."
    );
}

#[test]
fn a_box_is_reported_unless_it_is_clear_or_has_words() {
    let is_reported = |more: &str| {
        let shape = r"\shpleft0\shptop0\shpright900\shpbottom300{\sp{\sn shapeType}{\sv 1}}";
        extract(format!(r"{{\rtf1{{\shp{{\*\shpinst{shape}{more}}}}}Ask Jo.}}").as_bytes())
            .text_detail
            .is_some()
    };
    let variants = ["", r"{\sp{\sn fFilled}{\sv 0}}", r"{\shptxt A caption\par}"];
    assert_eq!(variants.map(is_reported), [true, false, false]);
}

#[test]
fn styles_give_headings_and_the_levels_of_lists() {
    let styles = r"{\stylesheet{\s1 heading 1;}{\s2 List Bullet 2;}}";
    let body = r"\pard\s1 Aims\par\pard{\listtext 1.}Ask\par\pard\s2{\listtext -}early\par";
    assert_eq!(text(&[styles, body].concat()), "# Aims\n\n1. Ask\n   - early");
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    extract(br"{\rtf1{\info{\title Fees}}The fee is").assert_status("ok", "cut short");
}

/// Each of these once cost a pass over all that came before it.
#[test]
fn a_long_paragraph_of_labels_links_or_blacked_out_words_is_read_whole() {
    const TIMES: usize = 50_000;
    let opening = "These are the opening words of a long paragraph";
    let labels = text(&format!("{opening}{}", r"{\listtext  x}".repeat(TIMES)));
    assert_eq!(labels, format!("{opening}{}", " x".repeat(TIMES)));

    let blacked_out = r"{\highlight1 Jo }".repeat(TIMES);
    let gap = " ".repeat(TIMES);
    assert_eq!(
        text(&format!(r"{{\colortbl;\red0\green0\blue0;}}Ask{gap}{blacked_out}first.")),
        "Ask (redacted) first."
    );

    let (font, runs) = ("n".repeat(TIMES), "{x }".repeat(TIMES));
    let field =
        format!(r"{{\fonttbl{{\f0 {font};}}}}{{\field{{\*\fldinst {gap}HYPERLINK}}{{\fldrslt {runs}}}}}");
    assert_eq!(text(&field), "x ".repeat(TIMES).trim_end());
}
