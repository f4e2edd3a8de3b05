//! Clocks, counters and tokens, which change at each load.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// A date or time in any usual spelling: a run of figures, names of days and months, and their joints.
const MOMENT: &str = r"(?:[\s,:./+-]*(?:\d+(?:st|nd|rd|th|t|z|am|pm|ms|s)?|(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|at|on|in|am|pm|gmt|bst|utc)\b))";
const TO_THE_SECOND: &str = r"\d\d?:(\d\d):(\d\d)";
/// Stamps and counters stand on short lines of their own, so longer lines are not searched.
const LONGEST_STAMPED_LINE: usize = 300;

/// Words that announce a stamp, a counter or a token, with the value that follows them.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"(?:^|[.|(]\s*|\s-\s|[\x80-\xff]\s)[\s>*-]*";
    let made = "generated|rendered|printed|retrieved|accessed|cached|loaded";
    pattern(&[
        format!(r"\bpage (?:was )?(?:last )?(?:{made}|served|built|created in|load(?:ed)? time){MOMENT}+"),
        format!(r"{opening}(?:(?:date |last )?(?:{made})|print date|today is|today's date(?: is)?|it is now){MOMENT}+"),
        format!(r"\b(?:(?:current|server) (?:date and time|time|date)(?: is)?|the time (?:now is|is now)|time now){MOMENT}+"),
        // An event's time is given in a sentence, or with "am" or "pm". A clock's stands alone.
        r"^(?:the time is|local time(?: is|:)?) \d\d:\d\d$".into(),
        format!(r"{opening}(?:(?:page )?(?:last )?(?:updated|refreshed|checked|served)|now|as (?:of|at)){MOMENT}*[\s:t]*{TO_THE_SECOND}{MOMENT}*"),
        r"\b(?:visitor (?:number|no\.?|count(?:er)?|\\?#)|you are visitor|(?:page ?)?views:|page ?views|hits:|hit count(?:er)?)[\s:]*\d[\d,]*".into(),
        r"(?:^|\b(?:page|file|document|article|post) (?:has been|was) )(?:viewed|visited|downloaded) \d[\d,]* times?|^(?:\d[\d,]* (?:views|hits|downloads|visitors)|visit(?:or)?s: \d[\d,]{2,})\.?$".into(),
        r"(?:^|\b(?:posted|updated|published|edited|checked|refreshed|generated):? )\d+ (?:second|minute|hour)s? ago\b".into(),
        r"\b(?:(?:request|session|trace|correlation|ray)[ -]id|csrf(?: token)?|nonce)[\s:]+[\w-]{6,}".into(),
    ].join("|"))
});
/// A time to the second, with the date beside it.
static CLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{MOMENT}*?[\s,]*{TO_THE_SECOND}{MOMENT}*")));
/// Signs that a time was set by someone, and so is content: a table's row, or words of appointment.
static APPOINTMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\||\b(?:deadline|clos|open|start|begin|end|finish|due|expir|duration)|\b(?:by|until|before|after|from|to)\b",
    )
});

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).case_insensitive(true).unicode(false).build().expect("a valid pattern")
}

pub fn without_stamps(line: Vec<u8>) -> Vec<u8> {
    if line.len() > LONGEST_STAMPED_LINE || !line.iter().any(u8::is_ascii_digit) {
        return line;
    }
    let has_seconds = line.windows(4).any(|four| four[0] == b':' && four[3] == b':');
    if !has_seconds && !STAMP.is_match(&line) {
        return line;
    }
    let line = STAMP.replace_all(&line, |found: &regex::bytes::Captures| {
        // "Printed 30" is a stamp, but not where "page guides" follows. A time of day leaves no doubt.
        let (stamp, rest) = (&found[0], line[found.get_match().end()..].trim_ascii_start());
        let has_time = stamp.windows(3).any(|three| matches!(three, [b'0'..=b'9', b':', b'0'..=b'9']));
        let is_a_count = rest.first().is_some_and(u8::is_ascii_alphabetic) && !rest.starts_with(b"second");
        if is_a_count && !has_time { stamp.to_vec() } else { Vec::new() }
    });
    if !has_seconds || APPOINTMENT.is_match(&line) {
        return line.into_owned();
    }
    let unless_round = |time: &regex::bytes::Captures| match (&time[1], &time[2]) {
        ([_, b'0' | b'5'], b"00") | (b"59", b"59") => time[0].to_vec(),
        _ => Vec::new(),
    };
    CLOCK.replace_all(&line, unless_round).into_owned()
}
