//! What OpenDocument's styles say of how text is shown, or that it is not.

use rustc_hash::FxHashMap;

use super::{Parser, points};
use crate::extract::colour::Colour;
use crate::extract::office::Error;
use crate::extract::office::word::named_depth;
use crate::extract::symbols::Symbols;
use crate::extract::xml::Tag;

/// Each part is `None` where a style leaves it to its parent, or to the text around it.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub size: Option<f32>,
    pub is_bold: Option<bool>,
    pub is_cropped: Option<bool>,
    pub is_raised: Option<bool>,
    pub is_struck: Option<bool>,
    pub is_hidden: Option<bool>,
    pub symbols: Option<Option<Symbols>>,
    /// The inner `None` is a colour that the program chooses, or one that we do not work out.
    pub ink: Option<Option<Colour>>,
    pub background: Option<Option<Colour>>,
}

impl Look {
    pub fn over(self, under: Self) -> Self {
        Self {
            size: self.size.or(under.size),
            is_bold: self.is_bold.or(under.is_bold),
            is_cropped: self.is_cropped.or(under.is_cropped),
            is_raised: self.is_raised.or(under.is_raised),
            is_struck: self.is_struck.or(under.is_struck),
            is_hidden: self.is_hidden.or(under.is_hidden),
            symbols: self.symbols.or(under.symbols),
            ink: self.ink.or(under.ink),
            background: self.background.or(under.background),
        }
    }
}

#[derive(Default)]
pub struct Styles {
    /// Each with the name of its parent.
    looks: FxHashMap<String, (Look, Option<String>)>,
    /// The fonts of pictures, by the names that styles know them by.
    pub fonts: FxHashMap<String, Symbols>,
    pub language: Option<String>,
}

impl Styles {
    pub fn of(&self, tag: &Tag) -> Look {
        let names = ["text:style-name", "table:style-name", "draw:style-name", "presentation:style-name"];
        names
            .into_iter()
            .find_map(|name| tag.attribute(name))
            .map(|name| self.named(&name))
            .unwrap_or_default()
    }

    /// Those of a paragraph's style and of its parent, as a paragraph with any format of its own has its own style.
    pub fn names(&self, paragraph: &Tag) -> Vec<String> {
        let Some(own) = paragraph.attribute("text:style-name") else { return Vec::new() };
        let parent = self.looks.get(&*own).and_then(|(_, parent)| parent.as_deref());
        [&*own].into_iter().chain(parent).map(|name| name.replace("_20_", " ")).collect()
    }

    /// How far in a paragraph's style sets it, as Word's "List Bullet 2" does.
    pub fn list_depth(&self, paragraph: &Tag) -> Option<usize> {
        self.names(paragraph).iter().find_map(|name| named_depth(name))
    }

    pub fn named(&self, name: &str) -> Look {
        let lineage =
            std::iter::successors(self.looks.get(name), |(_, parent)| self.looks.get(parent.as_ref()?));
        lineage.take(12).fold(Look::default(), |look, (parent, _)| look.over(*parent))
    }
}

impl Parser<'_, '_, '_> {
    pub(super) fn style(&mut self, style: &Tag) -> Result<(), Error> {
        let mut look = Look::default();
        while let Some(tag) = self.next_child()? {
            look = self.look_of(&tag).over(look);
            if let Some(language) =
                tag.attribute("fo:language").filter(|_| style.name() == "style:default-style")
            {
                let country = tag.attribute("fo:country").filter(|country| country != "none");
                self.styles.language =
                    Some(country.map_or(language.to_string(), |country| format!("{language}-{country}")));
            }
            self.skip()?;
        }
        let parent = style.attribute("style:parent-style-name").map(String::from);
        self.styles.looks.extend(style.attribute("style:name").map(|name| (name.into(), (look, parent))));
        Ok(())
    }

    fn look_of(&self, properties: &Tag) -> Look {
        let is = |name, value: &str| properties.attribute(name).map(|it| it == value);
        let colour = |name| {
            properties.attribute(name).filter(|it| it != "transparent").map(|it| Colour::from_hex(&it))
        };
        let hidden =
            [("text:display", "none"), ("table:display", "false"), ("presentation:visibility", "hidden")];
        let is_automatic = is("style:use-window-font-color", "true") == Some(true)
            || is("style:text-outline", "true") == Some(true);
        // LibreOffice gives its automatic colour an opacity of 0 too.
        let is_clear =
            !is_automatic && colour("fo:color").is_some() && is("loext:opacity", "0%") == Some(true);
        Look {
            size: points(properties, "fo:font-size"),
            is_bold: is("fo:font-weight", "bold"),
            is_cropped: properties
                .attribute("fo:clip")
                .map(|clip| clip.contains(|it| matches!(it, '1'..='9'))),
            is_raised: properties
                .attribute("style:text-position")
                .map(|it| !it.starts_with(['0', '-']) && !it.starts_with("sub")),
            is_struck: is("style:text-line-through-style", "none")
                .or(is("style:text-line-through-type", "none"))
                .map(|is_whole| !is_whole),
            is_hidden: hidden
                .into_iter()
                .filter_map(|(name, value)| is(name, value))
                .chain(is_clear.then_some(true))
                .max(),
            symbols: properties
                .attribute("style:font-name")
                .map(|font| self.styles.fonts.get(&*font).copied()),
            ink: if is_automatic { Some(None) } else { colour("fo:color") },
            background: match properties.attribute("draw:fill").as_deref() {
                // A rule may give the cell another style.
                _ if properties.name() == "style:map" => Some(None),
                Some("solid") if is("draw:opacity", "100%") != Some(false) => {
                    Some(colour("draw:fill-color").flatten())
                }
                Some("none") | None => colour("fo:background-color"),
                Some(_) => Some(None),
            },
        }
    }
}
