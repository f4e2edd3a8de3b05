//! Tells the controls that only act from those that are the titles of panels.

use crate::extract::html::names::Hint;
use crate::extract::html::outline::Node;

const LONGEST_COMMAND: usize = 30;

pub fn is_a_plain_button(button: Node) -> bool {
    let is_a_title = |node: Node| {
        node.heading_level().is_some()
            || matches!(node.tag(), "dt" | "li" | "th" | "td")
            || node.hints().has(Hint::Folding)
    };
    let opens = |name: &str| {
        name.starts_with("aria-") && !matches!(name, "aria-label" | "aria-pressed" | "aria-disabled")
            || name.contains("toggle")
            || name.contains("target")
            || name == "role"
    };
    button.amount().text < LONGEST_COMMAND
        && button.attr("class").is_some()
        && button.filled_after().is_none_or(|next| !next.is_block())
        && !button.attrs().any(|(name, _)| opens(name))
        && !std::iter::once(button).chain(button.ancestors().take(2)).any(is_a_title)
}

/// An accordion that needs no script has a label for each title, with the panel after it.
pub fn is_a_fields_label(label: Node) -> bool {
    let heads_a_panel =
        label.filled_after().is_some_and(|next| next.is_block() && next.amount().controls == 0);
    label.ancestors().take(2).any(|outer| outer.amount().controls > 0)
        && !heads_a_panel
        && !label.hints().has(Hint::Folding)
}

/// Whether a dialog comes up unasked. One that a link opens has an id or a role on its outermost box.
pub fn is_a_stray_dialog(dialog: Node) -> bool {
    dialog.is_block()
        && dialog.attr("id").or(dialog.attr("role")).is_none()
        && !dialog.ancestors().take(4).any(|outer| outer.hints().has(Hint::Dialog) && outer.tag() != "body")
}
