//! How RTF's text is set: what a group inherits from the one around it, and the words that change that.

/// Groups that hold no text for the reader. Those added since RTF 1.0 are marked with `\*` instead.
const UNREAD: &str = "listtable revtbl xe tc shprslt nonesttables nonshppict";
/// The groups marked with `\*` that are read all the same.
const STARRED: &str = "fldinst footnote nesttableprops picprop shpinst shppict";

pub fn is_read_though_starred(word: &str) -> bool {
    STARRED.split(' ').any(|starred| starred == word)
}

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Destination {
    #[default]
    Text,
    Nowhere,
    Fonts,
    Styles,
    Colours,
    Information,
    Instruction,
    Picture,
    /// The name, and then the value, of one of a shape's properties.
    Name,
    Value,
}

/// Colours are numbers in the file's table of them, where 0 is none.
#[derive(Clone, Copy, Default)]
pub struct Shading {
    pub colour: usize,
    pub has_pattern: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Letters {
    pub font: i64,
    pub half_points: Option<usize>,
    pub is_bold: bool,
    pub is_raised: bool,
    pub is_struck: bool,
    pub is_hidden: bool,
    pub is_deleted: bool,
    pub ink: usize,
    pub highlight: usize,
    pub shading: Shading,
}

#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// How many tables the paragraph is in.
    pub nesting: usize,
    pub style: i64,
    pub list_level: usize,
    pub heading_level: Option<usize>,
    pub shading: Shading,
}

#[derive(Clone, Copy, Default)]
pub struct Group {
    pub destination: Destination,
    pub letters: Letters,
    pub layout: Layout,
    /// How many characters follow each `\u`, for readers that do not know it.
    pub stand_ins: usize,
    pub in_link: bool,
    pub in_label: bool,
    /// Any row that it describes is a nested table's.
    pub in_nested_row: bool,
    /// How many stories lie around its own.
    pub story: usize,
}

impl Group {
    /// The group as a control word leaves it, if the word is one of those that only change it.
    pub fn after(mut self, word: &str, number: Option<i64>) -> Option<Self> {
        let (is_on, count) = (number != Some(0), number.unwrap_or(0).max(0) as usize);
        let Self { letters, layout, .. } = &mut self;
        match word {
            "f" => letters.font = number?,
            "fs" => letters.half_points = Some(count),
            "b" => letters.is_bold = is_on,
            "super" | "up" => letters.is_raised = is_on,
            "nosupersub" => letters.is_raised = false,
            "strike" | "striked" => letters.is_struck = is_on,
            "v" => letters.is_hidden = is_on,
            "deleted" => letters.is_deleted = is_on,
            "cf" => letters.ink = count,
            "highlight" => letters.highlight = count,
            "cb" | "chcbpat" => letters.shading.colour = count,
            "chshdng" => letters.shading.has_pattern = is_on,
            "plain" => *letters = Letters::default(),
            "pard" => *layout = Layout::default(),
            "intbl" => layout.nesting = layout.nesting.max(1),
            "itap" => layout.nesting = count.max(layout.nesting.min(1)),
            "s" => layout.style = number?,
            "ilvl" => layout.list_level = count,
            "outlinelevel" => layout.heading_level = (count < 9).then_some(count + 1),
            "cbpat" => layout.shading.colour = count,
            "shading" => layout.shading.has_pattern = is_on,
            "uc" => self.stand_ins = count,
            "listtext" | "pntext" => self.in_label = true,
            "fldrslt" => self.in_link = true,
            "nesttableprops" => self.in_nested_row = true,
            _ => self.destination = self.destination_after(word)?,
        }
        Some(self)
    }

    fn destination_after(&self, word: &str) -> Option<Destination> {
        Some(match word {
            _ if self.destination == Destination::Nowhere => return None,
            "fonttbl" => Destination::Fonts,
            "stylesheet" => Destination::Styles,
            "colortbl" => Destination::Colours,
            "info" => Destination::Information,
            "fldinst" => Destination::Instruction,
            "pict" => Destination::Picture,
            "sn" => Destination::Name,
            "sv" => Destination::Value,
            _ if UNREAD.split(' ').any(|unread| unread == word) => Destination::Nowhere,
            _ => return None,
        })
    }

    pub fn is_seen(&self) -> bool {
        !self.letters.is_hidden && !self.letters.is_deleted
    }

    pub fn is_read(&self) -> bool {
        self.destination == Destination::Text && self.is_seen()
    }
}
