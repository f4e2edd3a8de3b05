//! Removes the blocks that the model takes to be no part of the content, short of those that a family may need.
//!
//! The model learnt from commercial sites, so on a council's or a school's it may only trim the edges.

use super::blocks::{Block, MOST_ANCESTORS};
use super::tally::Tally;
use super::{SHORTEST_ARTICLE, Trimmer, is_structured, model};
use crate::extract::html::needs::is_guidance;
use crate::extract::html::outline::Node;

/// The chance that a block needs to stay, as a share of the mean over its page. A page that the model doubts
/// all through is thus not emptied. Tuned on the WCXB pages, against what real school and council pages lose.
const LEAST_CHANCE: f32 = 0.65;
/// The most text that stays for the sake of a document or contact in it, of guidance, and of a review date.
const BOX_OF_NEEDS: usize = 1000;
const BOX_OF_GUIDANCE: usize = 300;
const BOX_OF_DATES: usize = 200;
/// A page is one of guidance if it has a piece of it in every so many characters of running text.
const GUIDANCE_EVERY: usize = 1000;

/// A hub, a notice or a page of guidance is left to the rules, as a mistake there costs too much.
fn is_exempt(tally: &Tally) -> bool {
    let page = tally.total();
    page.running < SHORTEST_ARTICLE || page.guidance * GUIDANCE_EVERY > page.running
}

impl Trimmer<'_> {
    pub(super) fn remove_unlikely(&mut self, tally: &Tally) {
        if is_exempt(tally) {
            return;
        }
        let blocks = self.blocks(tally);
        let chances: Vec<_> = blocks.iter().map(|block| model::chance_of_content(&block.features)).collect();
        let likely: f32 =
            blocks.iter().zip(&chances).map(|(block, chance)| block.length as f32 * chance).sum();
        let least = LEAST_CHANCE * likely / tally.total().text as f32;
        let mut stays = false;
        for (block, chance) in blocks.iter().zip(chances).rev() {
            stays = chance >= least || block.introduces && stays || self.protects(block, tally);
            if !stays {
                for index in block.nodes.clone().filter(|index| self.outline.node(*index).text().is_some()) {
                    self.is_kept[index] = false;
                }
            }
        }
    }

    /// Whether a block stays whatever the model makes of it.
    pub(super) fn protects(&self, block: &Block, tally: &Tally) -> bool {
        let is_standing = !tally.is_of_a_post;
        let own = tally.over(block.nodes.clone());
        let protects_its_text = |outer: Node| {
            let weight = tally.within(outer);
            is_structured(outer)
                || outer.tag() == "pre"
                || self.heading.is_some_and(|heading| heading.index == outer.index)
                || weight.is_needed() && weight.text < BOX_OF_NEEDS
                || weight.guidance > 0 && weight.text < BOX_OF_GUIDANCE
                || weight.dates > 0 && weight.text < BOX_OF_DATES
                || is_standing
                    && (outer.tag() == "li" || weight.outward > 0 && matches!(outer.tag(), "a" | "p"))
        };
        is_exempt(tally)
            || block.is_in_a_main_passage
            || is_standing && block.is_a_sentence_of_the_body
            || block.introduces && tally.before(block.nodes.start).running == 0
            || own.needs > 0
            || is_guidance(&block.text)
            || self.outline.node(block.nodes.start).ancestors().take(MOST_ANCESTORS).any(protects_its_text)
    }
}
