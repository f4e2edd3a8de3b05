//! Writes tables, and the tables in their cells.

use super::Renderer;
use crate::extract::html::outline::Node;
use crate::extract::html::table;
use crate::extract::html::writer::{Gap, Writer};

impl Renderer<'_> {
    pub(super) fn table(&mut self, node: Node) {
        if self.writer.is_one_line() {
            return self.table_in_a_line(node);
        } else if !table::holds_data(node) {
            return self.spaced(node, Gap::Paragraph);
        }
        node.children().filter(|child| child.tag() == "caption").for_each(|caption| self.node(caption));
        let layout = &self.page.layout;
        let lines = table::lines(
            node,
            self.style,
            |part| !layout.is_hidden(part),
            |cell| {
                let mut renderer = Renderer { writer: Writer::one_line(self.style), card: None, ..*self };
                let struck = std::iter::once(cell)
                    .chain(cell.ancestors().take(3))
                    .find(|part| layout.is_struck(*part));
                renderer.struck_or_not(struck.unwrap_or(cell), |renderer| renderer.children(cell));
                if renderer.writer.written() == 0 {
                    renderer.writer.text(icon_name(cell));
                }
                renderer.writer.finish()
            },
        );
        self.writer.gap(Gap::Paragraph);
        lines.iter().for_each(|line| self.writer.line(line));
        self.writer.gap(Gap::Paragraph);
    }

    /// A table in a cell keeps its rows: a bar parts its cells, and a semicolon its rows.
    fn table_in_a_line(&mut self, node: Node) {
        if !table::is_all_cells(node) {
            return self.spaced(node, Gap::Paragraph);
        }
        let layout = &self.page.layout;
        for row in table::rows(node).filter(|row| layout.is_content(*row)) {
            self.writer.gap(Gap::Paragraph);
            self.struck_or_not(row, |renderer| {
                for (column, cell) in table::cells(row).filter(|cell| layout.is_content(*cell)).enumerate() {
                    renderer.writer.text(if column > 0 { " | " } else { "" });
                    renderer.struck_or_not(cell, |renderer| renderer.children(cell));
                }
            });
        }
        self.writer.gap(Gap::Paragraph);
    }
}

/// What a screen reader says for a cell that shows only a tick or a cross.
fn icon_name(cell: Node<'_>) -> &str {
    let mut names = cell.subtree().filter_map(|node| match node.tag() {
        "title" => Some(node.opening()),
        "svg" | "i" | "span" | "img" => node.attr("aria-label").or(node.attr("alt")).or(node.attr("title")),
        _ => None,
    });
    names.find(|name| !name.is_empty()).unwrap_or_default()
}
