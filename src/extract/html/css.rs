//! The styles that a page states itself: `style` attributes, and the simple rules of its `<style>` elements.

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Delimiter, ParseError, Parser, Token};
use rustc_hash::FxHashMap;

use super::outline::{Node, Outline};

/// The value of a property that changes with the state of the page or the size of the screen.
pub const VARIES: &str = "var()";
/// How the names of the properties that can hide or strike out text begin.
const WANTED: &[&str] = &[
    "display",
    "visibility",
    "opacity",
    "color",
    "background",
    "font-size",
    "position",
    "left",
    "right",
    "top",
    "margin-left",
    "margin-top",
    "text-",
    "clip",
    "overflow",
    "width",
    "height",
    "max-height",
    "transform",
    "transition",
    "animation",
    "-webkit-text",
    "-webkit-background-clip",
    "filter",
    "content-visibility",
];
/// A selector's later declarations are passed over, which bounds the work for each element.
const MOST_DECLARATIONS: usize = 64;

/// A property and its value, in lower case.
type Declaration = (String, String);
type Parsed<T> = Result<T, ParseError<()>>;

#[derive(Default)]
pub struct Sheets {
    /// By `.class`, `#id` or element name, each with its rank in the cascade.
    rules: FxHashMap<String, Vec<(Rank, Declaration)>>,
    count: usize,
    /// Rules that we cannot see or apply may give any element its colours.
    pub is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_conditional: bool,
    specificity: u8,
    order: usize,
}

/// One element's declarations, the strongest last.
#[derive(Default)]
pub struct Declared(Vec<Declaration>);

impl Declared {
    pub fn get(&self, property: &str) -> Option<&str> {
        self.last_of(&[property])
    }

    /// The value of whichever wins among a property and its shorthands.
    pub fn last_of(&self, properties: &[&str]) -> Option<&str> {
        self.0.iter().rev().find(|(name, _)| properties.contains(&&**name)).map(|(_, value)| &**value)
    }

    /// A length in pixels, at the usual size of type and of screen.
    pub fn pixels(&self, property: &str) -> Option<f32> {
        match Parser::new(self.get(property)?).next().ok()? {
            Token::Number { value, .. } => Some(*value),
            Token::Percentage { unit_value, .. } => Some(unit_value * 100.0),
            Token::Dimension { value, unit, .. } => {
                Some(value * if matches!(&**unit, "px" | "pt") { 1.0 } else { 16.0 })
            }
            _ => None,
        }
    }
}

impl Sheets {
    pub fn of(outline: &Outline) -> Self {
        let mut sheets = Self::default();
        for node in outline.elements() {
            match node.tag() {
                "style" if !node.ancestors().any(|outer| outer.tag() == "noscript") => {
                    let is_conditional = node.attr("media").is_some_and(|media| !is_any_screen(media));
                    sheets.read(&mut Parser::new(node.source()), is_conditional);
                }
                "link" => sheets.is_partial |= node.attr_has("rel", "stylesheet"),
                _ => {}
            }
        }
        sheets
    }

    fn read(&mut self, parser: &mut Parser, is_conditional: bool) {
        let mut start = parser.position();
        loop {
            let end = parser.position();
            match parser.next_including_whitespace_and_comments() {
                Err(_) => return,
                Ok(Token::CurlyBracketBlock) => {
                    let prelude = parser.slice(start..end).trim();
                    let _: Parsed<()> = parser.parse_nested_block(|block| {
                        if prelude.starts_with('@') {
                            let always_applies = prelude.strip_prefix("@media").is_some_and(is_any_screen);
                            self.read(block, is_conditional || !always_applies);
                        } else {
                            let declarations = declarations(block);
                            prelude.split(',').for_each(|selector| {
                                self.add(selector.trim(), &declarations, is_conditional)
                            });
                        }
                        Ok(())
                    });
                }
                Ok(Token::AtKeyword(name)) => {
                    self.is_partial |= name.eq_ignore_ascii_case("import");
                    continue;
                }
                Ok(Token::Semicolon | Token::Comment(_) | Token::CDO) => {}
                Ok(_) => continue,
            }
            start = parser.position();
        }
    }

    /// A rule that depends on more than one name only shows that the property varies for those names.
    fn add(&mut self, selector: &str, declarations: &[Declaration], is_conditional: bool) {
        let is_in_name = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
        let subject = selector.rsplit([' ', '>', '+', '~']).next().unwrap_or_default();
        let name_at = |at: usize| {
            &subject[at..subject[at + 1..]
                .find(|next| !is_in_name(next))
                .map_or(subject.len(), |end| at + 1 + end)]
        };
        let mut names: Vec<&str> = subject.match_indices(['.', '#']).map(|(at, _)| name_at(at)).collect();
        let is_simple = names.len() <= 1
            && selector.chars().all(|character| is_in_name(character) || matches!(character, '.' | '#'));
        let is_conditional = is_conditional || !is_simple;
        self.is_partial |= is_conditional
            && declarations.iter().any(|(name, _)| name == "color" || name.starts_with("background"));
        if names.is_empty() && is_simple {
            names.push(selector);
        }
        self.count += 1;
        for name in names.into_iter().filter(|_| !declarations.is_empty()) {
            let rank = Rank {
                is_conditional,
                specificity: u8::from(name.starts_with('.')) + 2 * u8::from(name.starts_with('#')),
                order: self.count,
            };
            // `p.note` is filed under its whole selector, as it says nothing of other notes.
            let rules =
                self.rules.entry(if is_conditional { name } else { selector }.to_owned()).or_default();
            for (property, value) in declarations.iter().take(MOST_DECLARATIONS) {
                rules.retain(|(earlier, (name, _))| {
                    name != property || earlier.is_conditional != is_conditional
                });
                if rules.len() < MOST_DECLARATIONS {
                    rules.push((
                        rank,
                        (property.clone(), if is_conditional { VARIES } else { value }.to_owned()),
                    ));
                }
            }
        }
    }

    pub fn declared(&self, node: Node) -> Declared {
        let mut ranked = Vec::new();
        if !self.rules.is_empty() {
            let classes =
                node.attr("class").unwrap_or_default().split_ascii_whitespace().map(|class| (".", class));
            let mut selector = node.tag().to_owned();
            for (mark, name) in classes.chain(node.attr("id").map(|id| ("#", id))) {
                selector.extend([mark, name]);
                ranked.extend(
                    [&selector[node.tag().len()..], &selector]
                        .into_iter()
                        .filter_map(|key| self.rules.get(key))
                        .flatten(),
                );
                selector.truncate(node.tag().len());
            }
            ranked.extend(self.rules.get(node.tag()).into_iter().flatten());
            ranked.sort_by_key(|(rank, _)| *rank);
        }
        let inline =
            node.attr("style").map(|style| declarations(&mut Parser::new(style))).unwrap_or_default();
        Declared(ranked.into_iter().map(|(_, declaration)| declaration.clone()).chain(inline).collect())
    }
}

fn is_any_screen(media: &str) -> bool {
    matches!(media.trim(), "" | "all" | "screen" | "only screen")
}

fn declarations(parser: &mut Parser) -> Vec<Declaration> {
    let mut found = Vec::new();
    while !parser.is_exhausted() {
        let _: Parsed<()> = parser.parse_until_after(Delimiter::Semicolon, |parser| {
            let mut name = parser.expect_ident()?.to_ascii_lowercase();
            // Only a value's first word is read as a size, and a weight or a style there is never taken for tiny.
            if name == "font" {
                name.push_str("-size");
            }
            parser.expect_colon()?;
            // This skips comments too.
            parser.skip_whitespace();
            let start = parser.position();
            while parser.next().is_ok() {}
            if WANTED.iter().any(|wanted| name.starts_with(wanted)) {
                let value = parser.slice_from(start).split('!').next().unwrap_or_default().trim();
                let comment = value.ends_with("*/").then(|| value.split_once("/*")).flatten();
                let value = comment.map_or(value, |(before, _)| before.trim_end());
                // The start of a value is enough, and a picture may be written out in one.
                found.push((name, value[..value.floor_char_boundary(100)].to_ascii_lowercase()));
            }
            Ok(())
        });
    }
    found
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Solid([u8; 3]),
    Transparent,
}

impl Colour {
    /// Nothing for a picture, a blend, or a form of colour that we do not read.
    pub fn parse(value: &str) -> Option<Self> {
        let mut parser = Parser::new(value);
        let (red, green, blue, alpha) = match parser.next().ok()?.clone() {
            Token::Ident(name) if matches!(&*name, "transparent" | "none") => (0, 0, 0, 0.0),
            Token::Ident(name) => {
                parse_named_color(&name).ok().map(|(red, green, blue)| (red, green, blue, 1.0))?
            }
            Token::Hash(digits) | Token::IDHash(digits) => parse_hash_color(digits.as_bytes()).ok()?,
            Token::Function(name) if matches!(&*name, "rgb" | "rgba" | "hsl" | "hsla") => {
                let is_hsl = name.starts_with("hsl");
                let parts = value.split(['(', ',', ' ', '/', ')']).skip(1).filter(|part| !part.is_empty());
                let numbers = parts.enumerate().map(|(place, part)| match place {
                    0 if is_hsl => part.trim_end_matches("deg").parse(),
                    1 | 2 if is_hsl => part.trim_end_matches('%').parse(),
                    _ => part.parse(),
                });
                let (parts, alpha) = match numbers.collect::<Result<Vec<f32>, _>>().ok()?[..] {
                    [first, second, third] => ([first, second, third], 1.0),
                    [first, second, third, alpha] => ([first, second, third], alpha),
                    _ => return None,
                };
                let [red, green, blue] = if is_hsl { hsl_to_rgb(parts) } else { parts };
                (red as u8, green as u8, blue as u8, alpha)
            }
            _ => return None,
        };
        match alpha {
            _ if !parser.is_exhausted() => None,
            ..0.05 => Some(Self::Transparent),
            0.95.. => Some(Self::Solid([red, green, blue])),
            _ => None,
        }
    }
}

/// From degrees and two percentages, to parts out of 255.
fn hsl_to_rgb([hue, saturation, lightness]: [f32; 3]) -> [f32; 3] {
    let [saturation, lightness] = [saturation, lightness].map(|percent| (percent / 100.0).clamp(0.0, 1.0));
    let reach = saturation * lightness.min(1.0 - lightness);
    // A primary is at its fullest within 60 degrees of its own hue, and at its least beyond 120.
    [0.0, 120.0, 240.0].map(|primary: f32| {
        let away = ((hue - primary + 180.0).rem_euclid(360.0) - 180.0).abs();
        255.0 * (lightness + reach * ((90.0 - away) / 30.0).clamp(-1.0, 1.0))
    })
}
