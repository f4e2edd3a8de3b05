//! What a page says twice, and when the second time counts.

use crate::pages::{ADVICE, markdown};

const HOURS: &str = "Open from nine until half past three";

#[test]
fn a_short_copy_for_another_screen_or_a_loop_is_written_once() {
    for piece in [
        format!("<div class=desktop><p>{HOURS}</div><div class=mobile><p>{HOURS}</div>"),
        format!("<div class=strip>{HOURS}</div><div class=strip aria-hidden=true>{HOURS}</div>"),
    ] {
        assert_eq!(markdown(&format!("<h1>Clubs</h1>{piece}")), format!("# Clubs\n\n{HOURS}"), "{piece}");
    }
}

#[test]
fn a_title_said_twice_running_is_written_once() {
    for title in ["<h1>Plans</h1><h2>Plans</h2>", "<div><h2>Plans</h2></div><h1>Plans</h1>"] {
        assert_eq!(markdown(&format!("{title}<p>{ADVICE}")), format!("# Plans\n\n{ADVICE}"), "{title}");
    }
}

#[test]
fn words_that_are_repeated_with_reason_stay() {
    for piece in [
        format!("<div class=monday>{HOURS}</div><div class=tuesday>{HOURS}</div>"),
        format!("<h2>Art</h2><div class=desktop>{HOURS}</div><h2>Chess</h2><div class=mobile>{HOURS}</div>"),
        format!("<table><tr><th>Art<th>Chess<tr><td class=desktop>{HOURS}<td class=mobile>{HOURS}</table>"),
        format!("<div class=tab-pane>{HOURS}</div><div class='tab-pane hidden'>{HOURS}</div>"),
        format!(
            "<div class=desktop><a href=/a>{HOURS}</a></div><div class=mobile><a href=/b>{HOURS}</a></div>"
        ),
    ] {
        assert_eq!(markdown(&format!("<h1>Clubs</h1>{piece}")).matches(HOURS).count(), 2, "{piece}");
    }
}
