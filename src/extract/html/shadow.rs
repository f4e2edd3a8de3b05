//! Declarative shadow DOM: a `<template shadowrootmode>` is what its parent shows.

use ego_tree::{NodeId, NodeRef, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use scraper::Node;

/// Gives each host its template's content, with the host's own children in their slots.
pub fn attach(tree: &mut Tree<Node>) {
    let is_shadow_root =
        |node: &NodeRef<Node>| is(*node, "template") && attribute(*node, "shadowrootmode").is_some();
    let mut hosts = FxHashSet::default();
    // Only a host's first template counts. Its content is scraper's fragment, the template's one child.
    let roots: Vec<_> = tree
        .nodes()
        .filter(is_shadow_root)
        .filter_map(|template| Some((template.parent()?.id(), template.id(), template.first_child()?.id())))
        .filter(|(host, ..)| hosts.insert(*host))
        .collect();
    // The slots are found first, while an inner host's are still out of sight in its template.
    let moves: Vec<_> = roots
        .iter()
        .filter_map(|&(host, template, content)| slotted(tree, host, template, content))
        .flatten()
        .collect();
    for (host, _, content) in roots {
        empty(tree, host);
        if let Some(mut host) = tree.get_mut(host) {
            host.reparent_from_id_append(content);
        }
    }
    let mut filled = FxHashSet::default();
    for (slot, child) in moves {
        if filled.insert(slot) {
            empty(tree, slot);
        }
        if let Some(mut slot) = tree.get_mut(slot) {
            slot.append_id(child);
        }
    }
}

/// Each child of the host that has a slot, after that slot.
fn slotted(
    tree: &Tree<Node>,
    host: NodeId,
    template: NodeId,
    content: NodeId,
) -> Option<Vec<(NodeId, NodeId)>> {
    let mut slots = FxHashMap::default();
    let mut unvisited = vec![tree.get(content)?];
    while let Some(node) = unvisited.pop() {
        if is(node, "slot") {
            slots.entry(attribute(node, "name").unwrap_or_default()).or_insert(node.id());
        }
        unvisited.extend(node.children().rev().filter(|child| !is(*child, "template")));
    }
    let slot_of = |child| slots.get(attribute(child, "slot").unwrap_or_default()).copied();
    let children = tree.get(host)?.children().filter(|child| child.id() != template);
    Some(children.filter_map(|child| Some((slot_of(child)?, child.id()))).collect())
}

fn empty(tree: &mut Tree<Node>, parent: NodeId) {
    let Some(mut parent) = tree.get_mut(parent) else { return };
    while let Some(mut child) = parent.first_child() {
        child.detach();
    }
}

fn is(node: NodeRef<Node>, name: &str) -> bool {
    node.value().as_element().is_some_and(|element| element.name() == name)
}

fn attribute<'a>(node: NodeRef<'a, Node>, name: &str) -> Option<&'a str> {
    node.value().as_element()?.attr(name)
}
