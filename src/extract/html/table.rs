//! Tables of data as Markdown tables, with merged cells written out so that each row stands alone.

use super::outline::Node;
use crate::extract::Style;

/// Merged cells are spread, and short rows padded, over no more columns than this.
const WIDEST_SPAN: usize = 40;
/// A merged cell longer than this is written once, not in each place that it covers.
const LONGEST_REPEAT: usize = 200;

pub fn rows(table: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_row = |node: &Node| node.tag() == "tr" || node.attr_has("role", "row");
    // A row stands in the table, or in a group of rows.
    table.children().flat_map(move |child| {
        let is_group = !is_row(&child);
        std::iter::once(child).chain(child.children().take_while(move |_| is_group)).filter(is_row)
    })
}

pub fn cells(row: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    row.children().filter(|cell| is_cell(*cell))
}

pub fn is_cell(node: Node) -> bool {
    matches!(node.tag(), "td" | "th")
        || matches!(node.attr("role"), Some("cell" | "gridcell" | "columnheader" | "rowheader"))
}

/// Whether a table holds data, rather than laying out the page.
pub fn holds_data(table: Node) -> bool {
    let all_cells = || rows(table).flat_map(cells);
    let has_headers = all_cells().any(|cell| cell.tag() == "th");
    let holds_a_page = || {
        all_cells().any(|cell| cell.amount().text > 1500)
            || table.subtree().any(|node| matches!(node.tag(), "h1" | "h2"))
    };
    // Tables that lay out a page are often nested too, but round menus and in rows of one cell.
    let is_nested = table.subtree().skip(1).any(|node| node.tag() == "table");
    let is_a_grid = || {
        rows(table).all(|row| cells(row).nth(1).is_some()) && table.amount().prose * 2 > table.amount().text
    };
    !table.attr_has("role", "presentation")
        && (table.tag() == "table" || is_all_cells(table))
        && rows(table).any(|row| cells(row).nth(1).is_some())
        && (!is_nested || !holds_a_page() && (has_headers || is_a_grid()))
        && (has_headers || rows(table).nth(1).is_some() && !holds_a_page())
}

/// Whether all of a table's text is in its cells. Nothing ensures that of a table that is made of roles.
pub fn is_all_cells(table: Node) -> bool {
    rows(table).flat_map(cells).map(|cell| cell.amount().text).sum::<usize>() == table.amount().text
}

/// The table's lines. The first row is the header, as Markdown must have one.
pub fn lines(
    table: Node,
    style: Style,
    is_shown: impl Fn(Node) -> bool,
    text_of: impl Fn(Node) -> String,
) -> Vec<String> {
    let mut grid = grid(table, is_shown, text_of);
    grid.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    if style == Style::Plain {
        return grid.iter().map(|row| row.join("\t").trim().to_owned()).collect();
    }
    let width = grid.iter().map(Vec::len).max().unwrap_or_default();
    let mut lines = Vec::with_capacity(grid.len() + 1);
    for (index, mut row) in grid.into_iter().enumerate() {
        if index == 0 || width <= WIDEST_SPAN {
            row.resize(width, String::new());
        }
        lines.push(format!("| {} |", row.join(" | ")));
        if index == 0 {
            lines.push(format!("|{}", " --- |".repeat(width)));
        }
    }
    lines
}

fn grid(table: Node, is_shown: impl Fn(Node) -> bool, text_of: impl Fn(Node) -> String) -> Vec<Vec<String>> {
    // For each column, the text that reaches down from above and how many more rows it covers.
    let mut above: Vec<(String, usize)> = vec![(String::new(), 0); WIDEST_SPAN];
    let mut grid = Vec::new();
    for row in rows(table).filter(|row| is_shown(*row) && cells(*row).next().is_some()) {
        let mut texts = Vec::new();
        let is_banner = cells(row).nth(1).is_none();
        for cell in cells(row).filter(|cell| is_shown(*cell)) {
            carry_down(&mut above, &mut texts);
            let span =
                |name| cell.attr(name).and_then(|count| count.trim().parse().ok()).unwrap_or(1_usize).max(1);
            let text = text_of(cell);
            let repeat = if text.len() <= LONGEST_REPEAT { text.clone() } else { String::new() };
            let start = texts.len();
            texts.push(text);
            let end = start.saturating_add(span("colspan")).min(WIDEST_SPAN).max(texts.len());
            texts.resize(end, if is_banner && start == 0 { String::new() } else { repeat.clone() });
            if span("rowspan") > 1 {
                above
                    .iter_mut()
                    .take(end)
                    .skip(start)
                    .for_each(|slot| *slot = (repeat.clone(), span("rowspan") - 1));
            }
        }
        carry_down(&mut above, &mut texts);
        grid.push(texts);
    }
    grid
}

fn carry_down(above: &mut [(String, usize)], texts: &mut Vec<String>) {
    while let Some((text, rows_left @ 1..)) = above.get_mut(texts.len()) {
        texts.push(text.clone());
        *rows_left -= 1;
    }
}
