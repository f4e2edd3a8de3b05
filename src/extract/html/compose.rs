//! Moves the parts of a page to where a browser shows them: shadow roots, and what React streams late.

use ego_tree::{NodeId, NodeRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parse::MAX_DEPTH;
use super::tree::{Part, Tree};

pub fn compose(tree: &mut Tree) {
    attach_shadow_roots(tree);
    place_streamed_parts(tree);
}

/// React sends a slow part at the end, as `<div hidden id="S:1">`, for `<template id="B:1">` or `"P:1"`.
fn place_streamed_parts(tree: &mut Tree) {
    let numbered = |node: NodeRef<Part>, kinds: &[&str]| {
        let (kind, number) = attribute(node, "id")?.split_once(':')?;
        kinds.contains(&kind).then(|| (number.to_owned(), node.id()))
    };
    let mut places: FxHashMap<_, _> = tree
        .nodes()
        .filter(|node| is(*node, "template"))
        .filter_map(|node| numbered(node, &["B", "P"]))
        .collect();
    if places.is_empty() {
        return;
    }
    let parts: Vec<_> = tree
        .nodes()
        .filter(|node| attribute(*node, "hidden").is_some())
        .filter_map(|node| numbered(node, &["S"]))
        .collect();
    for (number, part) in parts {
        // A part cannot be put inside itself.
        let is_outside_part = |place: &NodeId| {
            let mut outers = tree.get(*place).into_iter().flat_map(|place| place.ancestors()).take(MAX_DEPTH);
            outers
                .find(|outer| outer.id() == part || *outer == tree.root())
                .is_some_and(|top| top.id() != part)
        };
        let Some(place) = places.remove(&number).filter(is_outside_part) else { continue };
        let children: Vec<_> =
            tree.get(part).into_iter().flat_map(|part| part.children()).map(|child| child.id()).collect();
        for child in children {
            if let Some(mut place) = tree.get_mut(place) {
                place.insert_id_before(child);
            }
        }
    }
}

/// Gives each host of a `<template shadowrootmode>` its content, with the host's own children in their slots.
fn attach_shadow_roots(tree: &mut Tree) {
    let is_shadow_root =
        |node: &NodeRef<Part>| is(*node, "template") && attribute(*node, "shadowrootmode").is_some();
    let mut hosts = FxHashSet::default();
    // Only a host's first template counts. Its content is under its one child.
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
fn slotted(tree: &Tree, host: NodeId, template: NodeId, content: NodeId) -> Option<Vec<(NodeId, NodeId)>> {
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

fn empty(tree: &mut Tree, parent: NodeId) {
    let Some(mut parent) = tree.get_mut(parent) else { return };
    while let Some(mut child) = parent.first_child() {
        child.detach();
    }
}

fn is(node: NodeRef<Part>, name: &str) -> bool {
    node.value().name() == Some(name)
}

fn attribute<'a>(node: NodeRef<'a, Part>, name: &str) -> Option<&'a str> {
    node.value().attribute(name)
}
