//! How RTF's text is set: what a group inherits from the one around it, and the words that change that.

/// Groups that hold no text for the reader. Those added since RTF 1.0 are marked with `\*` instead.
const UNREAD: &str = "stylesheet info object listtable revtbl xe tc shprslt sn sv nonesttables nonshppict";

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Destination {
    #[default]
    Text,
    Nowhere,
    Fonts,
    Colours,
    Instruction,
    Picture,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Story {
    #[default]
    Body,
    Header,
    Footer,
}

/// Colours are numbers in the file's table of them, where 0 is none.
#[derive(Clone, Copy, Default)]
pub struct Letters {
    pub font: i64,
    pub is_raised: bool,
    pub is_struck: bool,
    pub is_hidden: bool,
    pub is_deleted: bool,
    pub ink: usize,
    pub highlight: usize,
    pub shading: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Group {
    pub destination: Destination,
    pub story: Story,
    pub letters: Letters,
    /// How many characters follow each `\u`, for readers that do not know it.
    pub stand_ins: usize,
    pub in_table: bool,
    /// A footnote is read where it stands, in brackets.
    pub in_note: bool,
    pub in_link: bool,
    pub in_label: bool,
    pub list_level: usize,
    pub outline_level: Option<usize>,
    pub paragraph_shading: usize,
}

impl Group {
    /// The group as a control word leaves it, if the word is one of those that only change it.
    pub fn after(mut self, word: &str, number: Option<i64>) -> Option<Self> {
        let (is_on, count) = (number != Some(0), number.unwrap_or(0).max(0) as usize);
        let letters = &mut self.letters;
        match word {
            "f" => letters.font = number?,
            "super" | "up" => letters.is_raised = is_on,
            "nosupersub" => letters.is_raised = false,
            "strike" | "striked" => letters.is_struck = is_on,
            "v" => letters.is_hidden = is_on,
            "deleted" => letters.is_deleted = is_on,
            "cf" => letters.ink = count,
            "highlight" => letters.highlight = count,
            "cb" | "chcbpat" => letters.shading = count,
            "plain" => *letters = Letters::default(),
            "uc" => self.stand_ins = count,
            "pard" => {
                (self.in_table, self.outline_level, self.paragraph_shading, self.list_level) =
                    (false, None, 0, 0)
            }
            "listtext" | "pntext" => self.in_label = true,
            "ilvl" => self.list_level = count,
            "intbl" => self.in_table = true,
            "cbpat" => self.paragraph_shading = count,
            "outlinelevel" if count < 9 => self.outline_level = Some(count + 1),
            "fonttbl" => self.destination = Destination::Fonts,
            "colortbl" => self.destination = Destination::Colours,
            "fldinst" => self.destination = Destination::Instruction,
            "pict" if self.destination == Destination::Text => self.destination = Destination::Picture,
            // These lie inside groups that are not read.
            "shptxt" | "shppict" | "nesttableprops" => self.destination = Destination::Text,
            "header" | "headerl" | "headerr" | "headerf" => {
                (self.story, self.in_table) = (Story::Header, false)
            }
            "footer" | "footerl" | "footerr" | "footerf" => {
                (self.story, self.in_table) = (Story::Footer, false)
            }
            _ if number.is_none() && UNREAD.split(' ').any(|unread| unread == word) => {
                self.destination = Destination::Nowhere
            }
            _ => return None,
        }
        Some(self)
    }

    pub fn is_read(&self) -> bool {
        self.destination == Destination::Text && !self.letters.is_hidden && !self.letters.is_deleted
    }
}
