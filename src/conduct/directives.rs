//! What a page asks of robots, in `<meta name="robots">` and `X-Robots-Tag`.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    pub noindex: bool,
    pub nofollow: bool,
}

impl Directives {
    /// `headers` holds one `X-Robots-Tag` a line. What is addressed to another crawler is left out.
    pub fn read(token: &str, headers: Option<&str>, meta: &[(String, String)]) -> Self {
        let is_ours =
            |name: &str| ["robots", "*", token].iter().any(|ours| name.trim().eq_ignore_ascii_case(ours));
        let in_meta = meta.iter().filter(|(name, _)| is_ours(name)).map(|(_, content)| content.as_str());
        let mut directives = Self::default();
        for line in headers.unwrap_or_default().lines().chain(in_meta) {
            let mut applies = true;
            for part in line.to_ascii_lowercase().split([',', ';']) {
                // The word before a colon is a crawler's name, as in `otherbot: noindex`, or else a setting's.
                let mut stretches = part.split(':').peekable();
                let mut opens_with_value = false;
                while let Some(stretch) = stretches.next() {
                    let mut words = stretch.split_whitespace();
                    let label = stretches.peek().and_then(|after| Some((words.next_back()?, *after)));
                    for word in words.skip(opens_with_value.into()).filter(|_| applies) {
                        directives.noindex |= matches!(word, "noindex" | "none");
                        directives.nofollow |= matches!(word, "nofollow" | "none");
                    }
                    opens_with_value = label.is_some_and(|(name, after)| takes_a_value(name, after));
                    if let Some((crawler, _)) = label.filter(|_| !opens_with_value) {
                        applies = is_ours(crawler);
                    }
                }
            }
        }
        directives
    }
}

/// Whether the colon between `name` and `after` belongs to a setting or a time of day, not to a crawler's name.
fn takes_a_value(name: &str, after: &str) -> bool {
    name.starts_with("max-")
        || name == "unavailable_after"
        || after.starts_with(|next: char| next.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_addressed_to_us_counts() {
        let read = |header| Directives::read("ExampleBot", Some(header), &[]);
        assert_eq!(read("otherbot: noindex, nofollow"), Directives::default());
        assert_eq!(read("max-image-preview: none"), Directives::default());
        assert_eq!(
            read("otherbot: noindex\nexamplebot: NOFOLLOW"),
            Directives { noindex: false, nofollow: true }
        );
        assert_eq!(read("none"), Directives { noindex: true, nofollow: true });
    }

    #[test]
    fn a_date_or_a_setting_hides_nothing_beside_it() {
        let nofollow = |header| Directives::read("ExampleBot", Some(header), &[]).nofollow;
        for header in [
            "unavailable_after: Monday, 02-Sep-30 09:30:00 GMT, nofollow",
            "unavailable_after: 2030-09-02T09:30:00+01:00 nofollow",
            "examplebot: unavailable_after: Mon, Sep 2 09:30:00 2030; nofollow",
            "nofollow max-snippet:-1",
        ] {
            assert!(nofollow(header), "{header}");
        }
        assert!(!nofollow("otherbot: unavailable_after: Mon, 2 Sep 2030 09:30:00 GMT, nofollow"));
    }
}
