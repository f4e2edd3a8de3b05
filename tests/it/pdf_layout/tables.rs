//! Tables on one page, however much of them is ruled.

use super::{grid, rows, rule, table_rows};
use crate::documents::{Pdf, line, markdown, saved, styled};

const BANDS: [&str; 4] = ["Band|Pupils|Top-up", "Low|12|1,200", "Middle|7|4,300", "High|3|9,750"];
const STARTS: [u32; 3] = [76, 204, 304];

fn read(page: String) -> Vec<String> {
    table_rows(&markdown(&[page]))
}

#[test]
fn each_figure_stays_with_its_name_whichever_lines_are_drawn() {
    let level = |heights: &[u32]| heights.iter().map(|&y| rule((72, y), (400, y))).collect::<String>();
    for lines in [
        grid(&[72, 200, 300, 400], &[190, 203, 240]),
        grid(&[72, 200, 400], &[190, 203, 215, 227, 240]),
        grid(&[72, 200, 300, 400], &[190, 203]) + &level(&[240]),
        grid(&[72, 200, 300, 400], &[203, 215, 227, 240]),
        grid(&[72, 400], &[190, 240]),
        level(&[190, 203, 240]),
        String::new(),
    ] {
        assert_eq!(read(lines.clone() + &rows(&STARTS, 200, &BANDS)), BANDS, "{lines}");
    }
}

#[test]
fn a_table_that_was_drawn_a_column_at_a_time_is_read_in_rows() {
    let column =
        |index: usize| rows(&[STARTS[index]], 200, &BANDS.map(|row| row.split('|').nth(index).unwrap()));
    assert_eq!(read((0..3).map(column).collect()), BANDS);
}

#[test]
fn a_name_over_several_columns_heads_each_of_them() {
    let groups = line(226, 188, "Primary") + &line(360, 188, "Secondary");
    let underlines = rule((196, 191), (300, 191)) + &rule((336, 191), (440, 191));
    let body =
        ["Need|Boys|Girls|Boys|Girls", "Speech|1,012|1,008|1,005|1,003", "Autism|1,009|1,004|1,011|1,006"];
    for lines in [underlines, String::new()] {
        let read = read(lines + &groups + &rows(&[76, 200, 262, 340, 402], 200, &body));
        assert_eq!(read[0], "Need|Primary|Primary|Secondary|Secondary");
        assert_eq!(read[1..], body);
    }
}

#[test]
fn a_label_on_two_lines_is_one_row_and_a_heading_is_its_own() {
    let page = rows(&STARTS, 200, &["Service|Pupils|Cost"])
        + &styled("/Bold 10", 76, 212, "Travel")
        + &rows(
            &STARTS,
            224,
            &[
                "Taxis for pupils who live",
                "far from school|40|900",
                "Passes for the bus and|25|300",
                "the train",
                "Mileage|9|120",
            ],
        );
    assert_eq!(
        read(page),
        [
            "Service|Pupils|Cost",
            "Travel||",
            "Taxis for pupils who live far from school|40|900",
            "Passes for the bus and the train|25|300",
            "Mileage|9|120"
        ]
    );
}

#[test]
fn a_ruled_row_whose_cells_wrap_stays_one_row() {
    let text = rows(&STARTS, 200, &["Task|Action|When"])
        + &rows(&STARTS, 216, &["Fit a ramp at|Ask for a|2025 -", "the gate|quotation|2026"]);
    assert_eq!(
        read(grid(&[72, 200, 300, 400], &[190, 204, 234]) + &text),
        ["Task|Action|When", "Fit a ramp at the gate|Ask for a quotation|2025 - 2026"]
    );
}

#[test]
fn a_table_in_a_cell_keeps_its_rows_even_if_it_touches_the_top() {
    for top in [210, 216] {
        let outer = grid(&[72, 200, 500], &[190, 210, 280]) + &rows(&[76, 206], 204, &["Question|Answer"]);
        let inner = grid(&[206, 300, 400], &[top, 229, 241, 254])
            + &rows(&[210, 304], 226, &["Band|Top-up", "A|2,000", "B|4,500"]);
        assert_eq!(
            read(outer + &line(76, 226, "What is paid?") + &inner),
            ["Question|Answer", r"What is paid?|Band \| Top-up; A \| 2,000; B \| 4,500"]
        );
    }
}

#[test]
fn a_table_keeps_to_its_own_column_of_the_page_and_leaves_its_title_and_source() {
    let prose = rows(&[380], 100, &["the council reviews the bands each"; 40]);
    let table = line(76, 186, "Table 1 Top-up funding by band")
        + &rows(&STARTS, 200, &BANDS)
        + &line(76, 248, "Source: the census");
    assert_eq!(
        read(table + &rows(&[76], 300, &["Schools may ask for more in an emergency."; 30]) + &prose),
        BANDS
    );
}

#[test]
fn a_table_that_is_printed_sideways_beside_upright_text_is_read() {
    let many: Vec<String> = (1..20).map(|n| format!("Band {n}|{n}|{}", n * 700)).collect();
    let many: Vec<&str> = many.iter().map(String::as_str).collect();
    let upright =
        rows(&[72], 60, &["The bands that follow are reviewed by the forum in the spring of each year."; 6]);
    assert_eq!(read(format!("{upright} 0 1 -1 0 700 0 cm {}", rows(&STARTS, 200, &many))), many);
}

#[test]
fn what_only_lines_up_is_not_a_table() {
    let clauses = [
        "A3.1|The council must decide within six weeks.",
        "A3.2|The school must reply within fifteen days.",
        "A3.3|The parents may appeal within two months.",
    ];
    let axes = ["40|100%", "30|75%", "20|50%", "10|25%", "0|0%"];
    let keys: String =
        [197, 209, 221].iter().flat_map(|&y| [56, 184].map(|x| rule((x, y), (x + 16, y)))).collect();
    for page in [
        rows(&[72, 120], 200, &clauses),
        rows(&[72, 400], 200, &axes),
        rows(&STARTS, 200, &["total|=|a + b", "rate|=|c / d", "cost|=|e - f"]),
        keys + &rows(&STARTS, 200, &["Kent|Essex", "Devon|Dorset", "Leeds|York"]),
    ] {
        assert_eq!(read(page.clone()), [""; 0], "{page}");
    }
}

#[test]
fn plain_text_has_a_merged_cell_once() {
    let lines = grid(&[72, 200, 400], &[178, 191]) + &grid(&[72, 200, 300, 400], &[191, 203, 215, 227, 240]);
    let page = lines + &line(280, 188, "This year") + &rows(&STARTS, 200, &BANDS);
    assert_eq!(read(page.clone())[0], "|This year|This year");
    let file = saved(&Pdf::new(&[page]).bytes());
    let output =
        std::process::Command::new(crate::GLEANER).args(["extract", "--plain"]).arg(file.path()).output();
    assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().matches("This year").count(), 1);
}

#[test]
fn lists_of_figures_in_a_ruled_row_are_parted_though_only_the_first_has_a_label() {
    let lines = grid(&[72, 200, 300, 400], &[190, 203, 228, 252]);
    let cells = rows(&[76], 212, &["Primary", "", "Secondary"])
        + &rows(&[204], 212, &["Low", "High"])
        + &rows(&[304], 212, &["1,200", "4,300"])
        + &rows(&[204, 304], 236, &["Low|1,500"]);
    assert_eq!(
        read(lines + &rows(&STARTS, 200, &["Phase|Band|Top-up"]) + &cells)[1..],
        ["Primary|Low|1,200", "|High|4,300", "Secondary|Low|1,500"]
    );
}

#[test]
fn grades_that_count_down_are_not_the_axis_of_a_chart() {
    let grades = ["Grade|Points", "9|9", "8|8", "7|7", "6|6", "5|5"];
    assert_eq!(read(rows(&STARTS, 200, &grades)), grades);
}

#[test]
fn tables_that_stand_side_by_side_are_read_apart() {
    let places = ["School|Places", "Elm|20", "Oak|14", "Ash|8"];
    let read = read(rows(&[76, 136, 196], 200, &BANDS) + &rows(&[320, 400], 200, &places));
    assert_eq!(read, [BANDS, places].concat());
}

#[test]
fn the_wide_spaces_of_a_justified_cell_part_no_columns() {
    let row = |y, label: [&str; 3], figure| {
        rows(&[76, 150], y, &[&format!("{}|{}", label[0], label[1]), label[2]]) + &line(204, y, figure)
    };
    let page = rows(&[76, 204], 186, &["Measure|Count"])
        + &row(200, ["Number", "of", "plans issued"], "120")
        + &row(226, ["Number", "of", "appeals heard"], "14");
    assert_eq!(read(page), ["Measure|Count", "Number of plans issued|120", "Number of appeals heard|14"]);
}

#[test]
fn a_header_in_small_type_is_part_of_its_table_and_the_notes_are_not() {
    let small = |y, texts: &[&str]| rows(&STARTS, y, texts).replace("/Plain 10", "/Plain 7");
    let page = small(200, &BANDS[..1]) + &rows(&STARTS, 212, &BANDS[1..]) + &small(248, &["Key|Not audited"]);
    assert_eq!(read(page), BANDS);
}

#[test]
fn rows_of_words_are_parted_where_only_the_columns_are_ruled() {
    let row = |y, label, items: [&str; 2]| {
        line(76, y, label)
            + &rows(&[204], y, &items.map(|it| format!("\\225 {it}")).each_ref().map(String::as_str))
    };
    let page = grid(&[72, 200, 400], &[190, 203, 300])
        + &rows(&[76, 204], 200, &["Need|Help"])
        + &row(216, "Speech", ["Therapy", "Signing"])
        + &row(246, "Sight", ["Large print", "Braille"])
        + &row(276, "Hearing", ["Radio aids", "A quiet room"]);
    assert_eq!(
        read(page)[1..],
        ["Speech|Therapy; Signing", "Sight|Large print; Braille", "Hearing|Radio aids; A quiet room"]
    );
}
