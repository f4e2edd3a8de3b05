//! How likely a block is to be content, by boosted decision trees that `benches/block_model/train.py` made.

use std::sync::LazyLock;

use super::blocks::FEATURES;

/// A tree on each line, in prefix order. `3<0.5` is a split, which its two branches follow; a number is a leaf.
static TREES: LazyLock<Vec<Vec<Step>>> = LazyLock::new(|| {
    let lines = include_str!("model.txt").lines().filter(|line| !line.starts_with('#'));
    let tree = |line: &str| {
        let mut steps = Vec::new();
        read_branch(&mut line.split(' '), &mut steps).expect("a valid tree");
        steps
    };
    lines.map(tree).collect()
});

enum Step {
    /// Goes on to the next step if the feature is under the limit, and else to `otherwise`.
    Split { feature: usize, limit: f32, otherwise: usize },
    /// What the tree adds to the log of the odds.
    Leaf(f32),
}

fn read_branch<'a>(words: &mut impl Iterator<Item = &'a str>, steps: &mut Vec<Step>) -> Option<()> {
    let word = words.next()?;
    let Some((feature, limit)) = word.split_once('<') else {
        steps.push(Step::Leaf(word.parse().ok()?));
        return Some(());
    };
    let place = steps.len();
    steps.push(Step::Leaf(0.0));
    read_branch(words, steps)?;
    steps[place] =
        Step::Split { feature: feature.parse().ok()?, limit: limit.parse().ok()?, otherwise: steps.len() };
    read_branch(words, steps)
}

pub fn chance_of_content(features: &[f32; FEATURES]) -> f32 {
    let leaf = |tree: &Vec<Step>| {
        let mut place = 0;
        loop {
            match tree[place] {
                Step::Split { feature, limit, .. } if features[feature] < limit => place += 1,
                Step::Split { otherwise, .. } => place = otherwise,
                Step::Leaf(value) => return value,
            }
        }
    };
    1.0 / (1.0 + (-TREES.iter().map(leaf).sum::<f32>()).exp())
}
