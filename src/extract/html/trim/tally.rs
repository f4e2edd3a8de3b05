//! Running counts over what is left of the content, so that any box can be weighed at no cost.

use std::ops::{Add, Range, Sub};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use url::Url;

use crate::extract::html::head::Head;
use crate::extract::html::links::is_file_or_contact;
use crate::extract::html::needs::{gives_contact, is_guidance};
use crate::extract::html::outline::{Node, Outline};

/// A block with this many characters outside its links is running text. Tuned on the WCXB pages.
const SHORTEST_RUNNING: usize = 60;
/// So many elements of one class are a field of the entries of a list. Tuned on the WCXB pages.
const FEWEST_ENTRIES: usize = 8;

static DATING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^(?:page |this page was )?(?:(?:last |first )?(?:updated|reviewed|modified|published)|next review|review date|applies to)\b").expect("a valid pattern")
});

#[derive(Clone, Copy, Default)]
pub struct Weight<Count = usize> {
    pub text: Count,
    /// Text outside links, in blocks long enough to be sentences.
    pub running: Count,
    /// Text inside links.
    pub linked: Count,
    pub links: Count,
    pub images: Count,
    pub headings: Count,
    /// Places to type in or choose from.
    pub fields: Count,
    pub buttons: Count,
    /// Documents and ways to get in touch, which a family needs wherever they stand.
    pub needs: Count,
    /// Labels that say how old the page is, or where it applies.
    pub dates: Count,
    /// Pieces of running text that read as guidance. A dated post's are not counted.
    pub guidance: Count,
    /// Links to other sites.
    pub outward: Count,
}

/// A `Weight` as it is kept for each node, in half the room.
type Sum = Weight<u32>;

impl Sum {
    #[inline]
    fn zip<Count>(self, other: Self, join: impl Fn(u32, u32) -> Count) -> Weight<Count> {
        Weight {
            text: join(self.text, other.text),
            running: join(self.running, other.running),
            linked: join(self.linked, other.linked),
            links: join(self.links, other.links),
            images: join(self.images, other.images),
            headings: join(self.headings, other.headings),
            fields: join(self.fields, other.fields),
            buttons: join(self.buttons, other.buttons),
            needs: join(self.needs, other.needs),
            dates: join(self.dates, other.dates),
            guidance: join(self.guidance, other.guidance),
            outward: join(self.outward, other.outward),
        }
    }
}

impl Weight {
    /// Whether a box gives documents or contacts, and is not a long one that happens to have one.
    pub fn is_needed(self) -> bool {
        self.needs > 0 && self.needs * 3 >= self.links
    }

    pub fn is_prose(self) -> bool {
        self.running * 10 > self.text * 6
    }

    /// Links to other bodies are where a family is sent for help, and tease nothing.
    pub fn leads_within_the_site(self) -> bool {
        self.outward * 2 < self.links
    }

    pub fn is_teasers(self) -> bool {
        self.leads_within_the_site()
            && (!self.is_prose() || self.links > 1 && self.images + self.headings > 1)
    }
}

pub struct Tally {
    /// The weight of what comes before each node, and after the last.
    sums: Vec<Sum>,
    /// Whether each node is one of many with its class.
    recurring: Vec<bool>,
    pub is_of_a_post: bool,
}

impl Tally {
    pub fn of(outline: &Outline, head: &Head, is_kept: &[bool]) -> Self {
        let is_dated = head.is_a_post();
        let is_of_a_post = is_dated || head.is_filed_as_a_post();
        let root = outline.root();
        let (mut blocks, mut own_prose) = (vec![0; root.end()], vec![0; root.end()]);
        for node in root.subtree() {
            blocks[node.index] =
                node.parent().filter(|_| !node.is_block()).map_or(node.index, |parent| blocks[parent.index]);
            if node.text().is_some() && is_kept[node.index] {
                own_prose[blocks[node.index]] += node.amount().prose;
            }
        }
        let mut sum = Sum::default();
        let mut sums = Vec::with_capacity(root.end() + 1);
        for node in root.subtree() {
            sums.push(sum);
            match node.tag() {
                "select" | "textarea" | "input" if node.is_control() => sum.fields += 1,
                "button" => sum.buttons += 1,
                _ if !is_kept[node.index] => {}
                "" if node.amount().text > 0 => {
                    sum.text += node.amount().text as u32;
                    sum.linked += (node.amount().text - node.amount().prose) as u32;
                    if own_prose[blocks[node.index]] >= SHORTEST_RUNNING {
                        sum.running += node.amount().prose as u32;
                        sum.guidance += u32::from(!is_dated && node.text().is_some_and(is_guidance));
                    }
                    sum.needs += u32::from(node.text().is_some_and(gives_contact));
                    sum.dates += u32::from(node.amount().text < 60 && DATING.is_match(node.opening()));
                }
                "a" if node.attr("href").is_some() => {
                    sum.links += 1;
                    sum.outward +=
                        u32::from(node.attr("href").is_some_and(|href| leaves_the_site(href, &head.base)));
                    sum.needs += u32::from(is_file_or_contact(node));
                }
                "img" => sum.images += 1,
                _ => sum.headings += u32::from(node.heading_level().is_some()),
            }
        }
        sums.push(sum);
        Self { sums, recurring: recurring(outline, is_kept), is_of_a_post }
    }

    pub fn recurs(&self, node: Node) -> bool {
        self.recurring[node.index]
    }

    pub fn before(&self, index: usize) -> Weight {
        self.over(0..index)
    }

    pub fn total(&self) -> Weight {
        self.before(self.sums.len() - 1)
    }

    #[inline]
    pub fn within(&self, node: Node) -> Weight {
        self.over(node.index..node.end())
    }

    #[inline]
    pub fn over(&self, nodes: Range<usize>) -> Weight {
        self.sums[nodes.end].zip(self.sums[nodes.start], |end, start| (end - start) as usize)
    }

    /// Stops counting what is no longer kept. Fields and buttons still tell what kind of box they were in.
    pub fn recount(&mut self, is_kept: &[bool]) {
        let (mut old, mut new) = (Sum::default(), Sum::default());
        for (sum, is_kept) in self.sums.iter_mut().skip(1).zip(is_kept) {
            let own = sum.zip(old, u32::sub);
            let counted = if *is_kept {
                own
            } else {
                Sum { fields: own.fields, buttons: own.buttons, ..Sum::default() }
            };
            new = new.zip(counted, u32::add);
            old = std::mem::replace(sum, new);
        }
    }
}

fn recurring(outline: &Outline, is_kept: &[bool]) -> Vec<bool> {
    let classes: Vec<_> = outline
        .root()
        .subtree()
        .map(|node| is_kept[node.index].then(|| node.attr("class")).flatten())
        .collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    for class in classes.iter().flatten() {
        *counts.entry(class).or_default() += 1;
    }
    classes.iter().map(|class| class.is_some_and(|class| counts[class] >= FEWEST_ENTRIES)).collect()
}

fn leaves_the_site(href: &str, base: &Url) -> bool {
    let host = href
        .split_once("//")
        .filter(|(scheme, _)| scheme.len() <= "https:".len())
        .map(|(_, rest)| rest.split('/').next().unwrap_or_default());
    host.zip(base.host_str()).is_some_and(|(host, own)| !host.contains(own.trim_start_matches("www.")))
}
