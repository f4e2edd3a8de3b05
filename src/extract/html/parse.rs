//! Parses a page into scraper's tree, and stops early when it passes the limits.

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use html5gum::State;
use scraper::{Html, HtmlTreeSink};

use super::compose::compose;
use crate::charset;
use crate::markup::tokens::{end_tag, tokenizer};

/// The tree builder's time grows with the square of the depth. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 1000;
const MAX_NODES: usize = 2_000_000;
const TOKENS_BETWEEN_CHECKS: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum TooComplex {
    #[error("the page's elements are nested over {MAX_DEPTH} deep")]
    Depth,
    #[error("the page has over {MAX_NODES} elements and pieces of text")]
    Nodes,
}

/// Parses as a browser with scripts switched off would, so that `<noscript>` holds elements.
///
/// XHTML is read as HTML in which any element may close itself and CDATA is text, so a page that is not well formed
/// is still read.
pub fn parse(bytes: &[u8], content_type: Option<&str>) -> Result<Html, TooComplex> {
    let source = &*charset::decode(bytes, content_type);
    let label = content_type.and_then(|value| value.split([';', ',']).next()).unwrap_or_default();
    let is_xhtml = label.trim().eq_ignore_ascii_case("application/xhtml+xml");
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options);
    let mut tokens = tokenizer(source, Some(source.into()), || {
        is_xhtml || builder.adjusted_current_node_present_but_not_in_html_namespace()
    });
    let mut count = 0;
    while let Some(Ok(mut token)) = tokens.next() {
        let self_closed = match &mut token {
            // `</br>` would make a second break.
            Token::TagToken(tag) if tag.self_closing && &*tag.name != "br" => {
                // Otherwise the builder would close an SVG element too, and the end tag would close its parent.
                tag.self_closing = !is_xhtml;
                Some(tag.name.clone())
            }
            _ => None,
        };
        match (builder.process_token(token, 1), self_closed) {
            // A browser loses the rest of an HTML page after an `<iframe/>` or `<script/>` with no end tag. We do not.
            (result, Some(name)) if is_xhtml || matches!(result, TokenSinkResult::RawData(_)) => {
                drop(builder.process_token(Token::TagToken(end_tag(name)), 1))
            }
            (TokenSinkResult::RawData(RawKind::Rcdata), _) => tokens.set_state(State::RcData),
            (TokenSinkResult::RawData(RawKind::Rawtext), _) => tokens.set_state(State::RawText),
            (TokenSinkResult::RawData(_), _) => tokens.set_state(State::ScriptData),
            (TokenSinkResult::Plaintext, _) => tokens.set_state(State::PlainText),
            _ => {}
        }
        count += 1;
        if count % TOKENS_BETWEEN_CHECKS == 0 {
            check_limits(&builder.sink.0.borrow())?;
        }
    }
    let _ = builder.process_token(Token::EOFToken, 1);
    builder.end();
    let mut html = builder.sink.finish();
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

#[cfg(test)]
mod tests {
    use html5ever::driver::{ParseOpts, parse_document};
    use html5ever::tendril::TendrilSink;

    use super::*;

    #[test]
    fn the_tree_is_the_one_that_html5evers_own_tokenizer_gives() {
        let parts: Vec<&str> = "<p>|</p>|<A HREF=one href='two' title=\"a &amp b &copy=1\">|</a x=1>|<b x='|'|\"|>|<|</|<!--|-->|\
             <!DOCTYPE html>|<svg>|</svg>|<![CDATA[|]]>|<math>|<script>|</script>|<title>|</title>|<textarea>|</textarea>|\
             <style>|</style>|<table>|<td>|</table>|<pre>|<br/>|<noscript>|<select>|<?xml |&pound;|&#0;|&#x96;|&notit;|&|\r\n|\n|é|word| "
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let page: String = (0..random.usize(1..25)).map(|_| parts[random.usize(..parts.len())]).collect();
            let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
            let options = ParseOpts { tree_builder, ..ParseOpts::default() };
            let mut theirs =
                parse_document(HtmlTreeSink::new(Html::new_document()), options).one(page.as_str());
            // Nothing reads a comment's words, so they are not kept.
            for node in theirs.tree.values_mut() {
                if let scraper::Node::Comment(comment) = node {
                    comment.comment.clear();
                }
            }
            assert_eq!(
                parse(page.as_bytes(), Some("text/html; charset=utf-8")).unwrap().html(),
                theirs.html(),
                "{page:?}"
            );
        }
    }
}
