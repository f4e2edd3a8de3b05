//! Parses a page into scraper's tree, and stops early when it passes the limits.

use ego_tree::NodeId;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::{Html, HtmlTreeSink};

use super::compose::compose;
use crate::markup;

/// The tree builder's time grows with the square of the depth. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 1000;
const MAX_NODES: usize = 2_000_000;

#[derive(Debug, thiserror::Error)]
pub enum TooComplex {
    #[error("the page's elements are nested over {MAX_DEPTH} deep")]
    Depth,
    #[error("the page has over {MAX_NODES} elements and pieces of text")]
    Nodes,
}

/// Parses as a browser with scripts switched off would, so that `<noscript>` holds elements.
pub fn parse(source: &str) -> Result<Html, TooComplex> {
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options);
    let tokenizer = Tokenizer::new(Lenient(builder), Default::default());
    let input = BufferQueue::default();
    for chunk in markup::chunks(source) {
        input.push_back(chunk.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        check_limits(&tokenizer.sink.0.sink.0.borrow())?;
    }
    tokenizer.end();
    let mut html = tokenizer.sink.0.sink.finish();
    compose(&mut html.tree);
    Ok(html)
}

fn check_limits(so_far: &Html) -> Result<(), TooComplex> {
    let mut nodes = so_far.tree.nodes();
    if nodes.len() > MAX_NODES {
        Err(TooComplex::Nodes)
    } else if nodes.next_back().is_some_and(|newest| newest.ancestors().nth(MAX_DEPTH + 1).is_some()) {
        Err(TooComplex::Depth)
    } else {
        Ok(())
    }
}

/// Honours the slash in `<iframe/>` and `<script/>`, as XHTML does. In HTML the rest of the page is lost.
struct Lenient(TreeBuilder<NodeId, HtmlTreeSink>);

impl TokenSink for Lenient {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        let end = match &token {
            Token::TagToken(tag) if tag.self_closing => {
                Some(Tag { kind: TagKind::EndTag, name: tag.name.clone(), attrs: Vec::new(), ..*tag })
            }
            _ => None,
        };
        match (self.0.process_token(token, line), end) {
            (TokenSinkResult::RawData(_), Some(end)) => self.0.process_token(Token::TagToken(end), line),
            (result, _) => result,
        }
    }

    fn end(&self) {
        self.0.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.0.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
