//! Colour, on a terminal. The only escape codes in the output are those added here.

use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};

use crate::safe_text::printable;

#[derive(Clone, Copy)]
pub enum Highlight {
    Plain,
    Bold,
    Red,
    Green,
}

pub struct StyledText {
    text: String,
    has_colour: bool,
}

impl StyledText {
    /// It heeds `NO_COLOR`, and `CLICOLOR_FORCE` for a pager.
    pub fn for_stdout() -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_colour = !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || io::stdout().is_terminal());
        Self { text: String::new(), has_colour }
    }

    pub fn add(&mut self, highlight: Highlight, text: &str) {
        let style = match highlight {
            Highlight::Bold if self.has_colour => Style::new().bold(),
            Highlight::Red if self.has_colour => AnsiColor::Red.on_default(),
            Highlight::Green if self.has_colour => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        self.text += &format!("{style}{}{style:#}", printable(text));
    }

    pub fn print(self) -> io::Result<()> {
        io::stdout().lock().write_all(self.text.as_bytes())
    }
}
