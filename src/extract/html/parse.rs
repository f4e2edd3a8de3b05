//! Parses a page into a tree, and stops early when it passes the limits.

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use html5gum::State;

use super::compose::compose;
use super::tree::{Sink, Tree};
use crate::charset;
use crate::markup::tokens::{end_tag, tokenizer};

/// The tree builder's time grows with the square of the depth. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 1000;
const MAX_NODES: usize = 2_000_000;
const USUAL_BYTES_A_NODE: usize = 24;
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
pub fn parse(bytes: &[u8], content_type: Option<&str>) -> Result<Tree, TooComplex> {
    let source = &*charset::decode(bytes, content_type);
    let label = content_type.and_then(|value| value.split([';', ',']).next()).unwrap_or_default();
    let is_xhtml = label.trim().eq_ignore_ascii_case("application/xhtml+xml");
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(Sink::with_room_for(source.len() / USUAL_BYTES_A_NODE), options);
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
    let mut tree = builder.sink.finish();
    compose(&mut tree);
    Ok(tree)
}

fn check_limits(so_far: &Tree) -> Result<(), TooComplex> {
    let mut nodes = so_far.nodes();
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
    use std::collections::BTreeSet;

    use ego_tree::NodeRef;
    use html5ever::driver::{ParseOpts, parse_document};
    use html5ever::tendril::TendrilSink;
    use scraper::{Html, HtmlTreeSink, Node};

    use super::*;

    #[test]
    fn the_tree_is_the_one_that_scraper_builds_with_html5evers_own_tokenizer() {
        let parts: Vec<&str> = "<p>|</p>|<A HREF=one href='two' title=\"a &amp b &copy=1\">|</a x=1>|<b x='|'|\"|>|<|</|<!--|-->|\
             <!DOCTYPE html>|<svg>|</svg>|<![CDATA[|]]>|<math>|<script>|</script>|<title>|</title>|<textarea>|</textarea>|\
             <style>|</style>|<template>|</template>|<body id=b>|<i>|</b>|<div>|<tr>|\r|<table>|<td>|</table>|<pre>|<br/>|<noscript>|<select>|<?xml |&pound;|&#0;|&#x96;|&notit;|&|\r\n|\n|é|word| "
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let page: String = (0..random.usize(1..25)).map(|_| parts[random.usize(..parts.len())]).collect();
            let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
            let options = ParseOpts { tree_builder, ..ParseOpts::default() };
            let theirs = parse_document(HtmlTreeSink::new(Html::new_document()), options).one(page.as_str());
            let theirs = written(theirs.tree.root(), &|node| match node {
                Node::Element(element) => tag(element.name(), element.attrs()),
                Node::Text(text) => text.to_string(),
                _ => String::new(),
            });
            let ours = parse(page.as_bytes(), Some("text/html; charset=utf-8")).unwrap();
            let ours = written(ours.root(), &|part| match part.name() {
                Some(name) => tag(name, part.attributes()),
                None => part.text().unwrap_or_default().to_owned(),
            });
            assert_eq!(ours, theirs, "{page:?}");
        }
    }

    fn tag<'a>(name: &str, attributes: impl Iterator<Item = (&'a str, &'a str)>) -> String {
        format!("<{name} {:?}>", BTreeSet::from_iter(attributes))
    }

    /// Less its comments and its doctype.
    fn written<T>(node: NodeRef<T>, write: &impl Fn(&T) -> String) -> String {
        let inside: String = node.children().map(|child| written(child, write)).collect();
        Some(write(node.value()) + &inside)
            .filter(|all| !all.is_empty())
            .map_or_else(String::new, |all| format!("({all})"))
    }
}
