//! The words by which extras announce themselves. Each pattern matches from the start of a box's text.

use std::sync::LazyLock;

use regex::Regex;

type Phrases = LazyLock<Regex>;

/// Headings over teasers for other pages.
pub static TEASERS: Phrases = LazyLock::new(|| {
    let which =
        "related|recommended|similar|popular|most read|trending|latest|recent|more|other|featured|top";
    let what = "articles?|posts?|stories|content|news|reads?|insights|blogs?|videos|products|tweets";
    any_of(&[
        &format!(r"(?:(?:our|explore|discover|read) )?(?:{which}) (?:\w+ )?(?:{what})\b"),
        r"(?:related|trending(?: now)?|recommended(?: for you)?|up next|read (?:this )?next):?$",
        r"you (?:may|might) (?:also (?:like|enjoy|be interested)|be interested|like)",
        r"(?:keep|continue) reading|more (?:from|like this)\b",
    ])
});
pub static COMMENTS: Phrases = LazyLock::new(|| {
    any_of(&[
        r"(?:\d+ )?(?:comments?|responses|replies):?$",
        r"\d+ (?:comments?|thoughts?|responses?) (?:on|to) ",
    ])
});
/// What readers' comments have in them, and a council's answers to a consultation do not.
pub static THREAD: Phrases =
    LazyLock::new(|| any_of(&[r".*\b(?:reply|says:|said:|posted by|(?:hour|day|week|month|year)s? ago)"]));
/// Openings of the boxes that follow an article.
pub static CLOSING: Phrases = LazyLock::new(|| {
    any_of(&[
        r"leave a (?:reply|comment)|about (?:the|our) (?:authors?|experts?)$|written by|author$",
        r"share(?: this(?: \w+)?| on \w+)?:?$|follow us",
        r"tags:?$|tagged|filed under|posted in|(?:previous|next) (?:post|article)",
    ])
});
/// Openings of the boxes that may stand anywhere.
pub static INSET: Phrases = LazyLock::new(|| {
    any_of(&[
        r"subscribe|sign up (?:for|to) (?:our|the) (?:\w+ )?(?:news|e-?mail)|join our (?:news|mail)",
        r"stay (?:up to date|informed|in the loop)",
        r"advertisement$|sponsored$|\d+ min(?:ute)?s? read$|back to (?:all |the )?(?:blog|articles|posts)",
    ])
});
/// The names of buttons that sell something.
pub static SALES: Phrases = LazyLock::new(|| {
    any_of(&[
        r"get started(?: now| today| for free| free)?$|subscribe|sign up$|add to (?:cart|basket)",
        r".*\b(?:demo|free trial|(?:a|free|your) quote|(?:contact|to) sales)\b",
        r"(?:buy|shop|order|try|start)(?: it)? (?:today|(?:for )?free)|(?:buy|shop) now",
    ])
});
pub static SUBSCRIPTION: Phrases =
    LazyLock::new(|| any_of(&[".*(?:subscribe|inbox|newsletter|mailing list)"]));
pub static BIOGRAPHY: Phrases = LazyLock::new(|| {
    any_of(&[
        r".*\b(?:is|as) (?:an?|the) [a-z ,-]*\b(?:writer|editor|journalist|reporter|contributor|blogger)\b",
    ])
});
pub static BYLINE: Phrases =
    LazyLock::new(|| any_of(&[r"by \w|.*\b(?:min(?:ute)?s? read|posted|\d+ comments?)\b"]));
/// Who took a photograph.
pub static CREDIT: Phrases = LazyLock::new(|| {
    any_of(&[
        r".*\b(?:photo(?:graph)?|image|picture|illustration)s?(?: credit| source)?(?::| by| courtesy| via)",
        r".*(?:\bcredit:|getty|shutterstock|unsplash|©)",
    ])
});

/// The classes are ASCII, as those of Unicode are slow to build.
fn any_of(patterns: &[&str]) -> Regex {
    let source = format!("(?i-u)^(?:{})", patterns.join("|").replace(".*", "(?u:.*)"));
    Regex::new(&source).expect("a valid pattern")
}
