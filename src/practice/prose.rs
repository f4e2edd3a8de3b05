//! Filler text that is the same for the same seed, and says nothing of SEND.

use crate::wording::capitalised;

const WORDS: &str = "about advice after agree answer apply area arrange ask before between book bring call change check \
    choose community complete confirm decide decision detail discuss during each early evidence explain find follow form \
    free group help hour include information keep letter list meet meeting month name need notice number office online \
    open option people person place prepare provide question reason receive record reply request result return service \
    show speak staff stage start step talk team tell time understand update visit wait week within work write year";
const SYLLABLES: [&str; 16] = [
    "ash", "brook", "cal", "den", "el", "fern", "glen", "holm", "ing", "kirk", "ley", "mere", "nor", "oak",
    "ton", "wick",
];

pub struct Prose {
    random: fastrand::Rng,
    words: Vec<&'static str>,
}

impl Prose {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), words: WORDS.split_whitespace().collect() }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.random.usize(..bound)
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// A made-up place name.
    pub fn place(&mut self) -> String {
        capitalised((0..3).map(|_| *self.pick(&SYLLABLES)).collect::<String>())
    }

    pub fn words(&mut self, count: usize) -> String {
        let words: Vec<&str> =
            (0..count).map(|_| self.words[self.random.usize(..self.words.len())]).collect();
        capitalised(words.join(" "))
    }

    pub fn paragraphs(&mut self, count: usize) -> String {
        (0..count)
            .map(|_| format!("<p>{} in {}. {}.</p>\n", self.words(18), self.place(), self.words(22)))
            .collect()
    }
}
