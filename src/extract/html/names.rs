//! What an element's class, id and label hint at. A hint alone removes nothing: `furniture` asks for evidence.

use super::outline::Node;

/// How the names of things that fold away begin.
const FOLDING: &[&str] = &[
    "accord",
    "collaps",
    "toggle",
    "expand",
    "faq",
    "spoiler",
    "reveal",
    "panel",
    "tabpan",
    "tabcontent",
    "slide",
    "answer",
];

#[derive(Clone, Copy)]
pub enum Hint {
    Breadcrumb,
    Nav,
    Menu,
    Sidebar,
    /// Beside the content, or belonging to one section of the site.
    Side,
    Pager,
    Header,
    Footer,
    Cookies,
    Feedback,
    /// Sharing, printing, translating, skipping and the like.
    Tool,
    Search,
    Dialog,
    /// Part of an accordion, a card or a set of tabs, whose "header", "footer" and "nav" are content.
    Component,
    /// Belonging to the whole site.
    Global,
    /// Part of something that folds away: an accordion, a toggle, a tab.
    Folding,
    Title,
    Comments,
    /// Teasers for other pages.
    Related,
    Author,
    /// A post's tags, categories and the like.
    Meta,
    Social,
    Subscribe,
    Advert,
    Promotion,
    Button,
    SmallPrint,
    Caption,
    Filter,
    /// For one size of screen, or one turn of a carousel.
    Variant,
}

#[derive(Clone, Copy, Default)]
pub struct Hints(u32);

impl Hints {
    pub fn of(node: Node) -> Self {
        let mut hints = Self::default();
        for (attribute, value) in node.attrs() {
            if matches!(attribute, "class" | "id" | "aria-label") {
                value.split_ascii_whitespace().for_each(|name| hints.add_name(name));
            }
        }
        hints
    }

    pub fn has(self, hint: Hint) -> bool {
        self.0 & (1 << hint as u32) != 0
    }

    /// Splits `siteNav`, `site-nav` and `site_nav` alike.
    fn add_name(&mut self, name: &str) {
        let mut word = [0; 24];
        let mut length = 0;
        let mut previous = 0_u8;
        for byte in name.bytes().chain([b' ']) {
            let is_edge =
                !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && previous.is_ascii_lowercase();
            if is_edge && length > 0 {
                // What follows, as in `has-sidebar`, describes a neighbour.
                if matches!(&word[..length], b"has" | b"with" | b"without" | b"no") || is_a_topic(name) {
                    return;
                }
                // Letters between figures are part of a generated name.
                if !(length <= 3 && byte.is_ascii_digit())
                    || word.starts_with(b"nav")
                    || word.starts_with(b"tab")
                {
                    self.add_word(&word[..length]);
                }
                length = 0;
            }
            if byte.is_ascii_alphabetic() && length < word.len() {
                word[length] = byte.to_ascii_lowercase();
                length += 1;
            }
            previous = byte;
        }
    }

    fn add_word(&mut self, word: &[u8]) {
        if FOLDING.iter().any(|stem| word.starts_with(stem.as_bytes())) || matches!(word, b"tab" | b"tabs") {
            self.add(Hint::Folding);
        }
        if let Some(hint) = extra(word) {
            self.add(hint);
        }
        if matches!(word, b"title" | b"heading" | b"header" | b"head" | b"trigger" | b"label" | b"question") {
            self.add(Hint::Title);
        }
        let hint = match word {
            b"breadcrumb" | b"breadcrumbs" | b"crumbs" | b"crumb" | b"breadcrumbtrail" | b"youarehere" => {
                Hint::Breadcrumb
            }
            b"nav" | b"navbar" | b"navigation" | b"menubar" | b"atoz" | b"toc" => Hint::Nav,
            b"menu" => Hint::Menu,
            b"sidebar" => {
                self.add_word(b"side");
                Hint::Sidebar
            }
            b"side" | b"aside" | b"sub" | b"secondary" | b"section" | b"left" | b"right" | b"local"
            | b"siblings" => Hint::Side,
            b"pager" | b"pagination" | b"paging" => Hint::Pager,
            b"header" | b"masthead" | b"topbar" | b"branding" | b"logo" => Hint::Header,
            b"footer" | b"copyright" | b"colophon" => Hint::Footer,
            b"consent" | b"gdpr" | b"ccc" | b"cc" | b"onetrust" | b"cmplz" | b"cky" => Hint::Cookies,
            b"feedback" | b"rating" | b"rate" | b"helpful" | b"useful" | b"survey" | b"problem"
            | b"govmetric" => Hint::Feedback,
            b"share" | b"sharing" | b"sharethis" | b"addthis" | b"addtoany" | b"socials" | b"skip"
            | b"skiplink" | b"skiplinks" | b"toolbar" | b"translate" | b"recite" | b"browsealoud" => {
                Hint::Tool
            }
            b"search" | b"sitesearch" | b"searchform" | b"searchbox" | b"newsletter" => Hint::Search,
            b"modal" | b"popup" | b"lightbox" => Hint::Dialog,
            b"accordion" | b"card" | b"panel" | b"tab" | b"tabs" | b"pills" | b"entry" | b"article"
            | b"post" | b"table" | b"faq" | b"callout" | b"document" | b"step" => Hint::Component,
            b"site" | b"global" | b"main" | b"primary" | b"top" | b"mobile" | b"mega" => Hint::Global,
            _ if word.starts_with(b"cookie") => Hint::Cookies,
            _ => return self.add_compound(word),
        };
        self.add(hint);
    }

    fn add(&mut self, hint: Hint) {
        self.0 |= 1 << hint as u32;
    }

    /// Words run together: `leftnav`, `sitefooter`.
    fn add_compound(&mut self, word: &[u8]) {
        let endings: [&[u8]; 5] = [b"nav", b"menu", b"navigation", b"header", b"footer"];
        if let Some(ending) = endings.iter().find(|ending| word.ends_with(ending)) {
            self.add_word(ending);
            self.add_word(&word[..word.len() - ending.len()]);
        }
    }
}

/// WordPress gives a post a class for each of its subjects: `tag-advertising`, `category-comments`.
fn is_a_topic(name: &str) -> bool {
    name.starts_with("tag-") || name.starts_with("category-")
}

/// The hints that only the trimming of the content asks for.
fn extra(word: &[u8]) -> Option<Hint> {
    Some(match word {
        b"comment" | b"comments" | b"commentlist" | b"respond" | b"disqus" => Hint::Comments,
        b"related" | b"recommended" | b"recommendations" | b"recirculation" | b"recirc" | b"trending"
        | b"popular" | b"yarpp" | b"latest" | b"recent" => Hint::Related,
        b"author" | b"authors" | b"byline" => Hint::Author,
        b"meta" | b"postmeta" | b"tags" | b"categories" | b"catlinks" | b"prev" => Hint::Meta,
        b"share" | b"sharing" | b"sharedaddy" | b"socials" => Hint::Social,
        b"newsletter" | b"subscribe" | b"subscription" | b"signup" | b"optin" => Hint::Subscribe,
        b"ad" | b"ads" | b"advert" | b"advertisement" | b"sponsored" => Hint::Advert,
        b"promo" | b"ticker" | b"marquee" => Hint::Promotion,
        b"disclaimer" | b"disclaimers" | b"disclosure" | b"disclosures" | b"legal" => Hint::SmallPrint,
        b"btn" | b"button" | b"cta" => Hint::Button,
        b"caption" | b"credit" | b"credits" => Hint::Caption,
        b"filter" | b"filters" | b"facets" => Hint::Filter,
        b"mobile" | b"desktop" | b"tablet" | b"hidden" | b"hide" | b"none" | b"cloned" | b"duplicate"
        | b"carousel" | b"slider" | b"swiper" | b"variant" => Hint::Variant,
        _ => return None,
    })
}
