//! The tree that html5ever builds of a page. It keeps only what is read later: names, attributes and text.

use std::borrow::Cow;
use std::cell::RefCell;

use ego_tree::{NodeId, NodeMut};
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ExpandedName, LocalName, Namespace, QualName};

use crate::markup::tokens::is_repeat;

pub type Tree = ego_tree::Tree<Part>;

pub enum Part {
    Element(LocalName, Vec<Attribute>),
    Text(StrTendril),
    /// The document, a template's content, or a comment.
    Other,
}

impl Part {
    pub fn name(&self) -> Option<&str> {
        if let Self::Element(name, _) = self { Some(name) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let attributes = if let Self::Element(_, attributes) = self { &attributes[..] } else { &[] };
        attributes.iter().map(|attribute| (&*attribute.name.local, &*attribute.value))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes().find(|(found, _)| *found == name).map(|(_, value)| value)
    }
}

/// The builder asks for the names of open elements at nearly every tag, so each handle carries its own.
#[derive(Clone)]
pub struct Handle {
    id: NodeId,
    ns: Namespace,
    local: LocalName,
}

impl From<NodeId> for Handle {
    fn from(id: NodeId) -> Self {
        Self { id, ns: Namespace::default(), local: LocalName::default() }
    }
}

pub struct Sink(pub RefCell<Tree>);

impl Sink {
    pub fn with_room_for(nodes: usize) -> Self {
        Self(RefCell::new(Tree::with_capacity(Part::Other, nodes)))
    }

    fn edit<T>(&self, node: &Handle, edit: impl FnOnce(NodeMut<Part>) -> T) -> T {
        edit(self.0.borrow_mut().get_mut(node.id).expect("a node of this tree"))
    }
}

/// Adds `text` to a neighbour that is text, or else gives it back as a part of its own.
fn unless_joined(neighbour: Option<NodeMut<Part>>, text: StrTendril) -> Option<Part> {
    if let Some(mut neighbour) = neighbour
        && let Part::Text(before) = neighbour.value()
    {
        before.push_tendril(&text);
        return None;
    }
    Some(Part::Text(text))
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Tree;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Tree {
        self.0.into_inner()
    }

    fn get_document(&self) -> Handle {
        self.0.borrow().root().id().into()
    }

    fn elem_name<'a>(&'a self, element: &'a Handle) -> ExpandedName<'a> {
        ExpandedName { ns: &element.ns, local: &element.local }
    }

    fn same_node(&self, one: &Handle, other: &Handle) -> bool {
        one.id == other.id
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let mut tree = self.0.borrow_mut();
        let mut element = tree.orphan(Part::Element(name.local.clone(), attributes));
        if flags.template {
            element.append(Part::Other);
        }
        Handle { id: element.id(), ns: name.ns, local: name.local }
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        self.edit(template, |mut node| node.first_child().map_or(template.id, |content| content.id())).into()
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        self.0.borrow_mut().orphan(Part::Other).id().into()
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.edit(parent, |mut parent| match child {
            NodeOrText::AppendNode(child) => drop(parent.append_id(child.id)),
            NodeOrText::AppendText(text) => {
                unless_joined(parent.last_child(), text).map(|text| parent.append(text));
            }
        });
    }

    fn append_before_sibling(&self, sibling: &Handle, new: NodeOrText<Handle>) {
        self.edit(sibling, |mut sibling| match new {
            _ if sibling.parent().is_none() => {}
            NodeOrText::AppendNode(new) => drop(sibling.insert_id_before(new.id)),
            NodeOrText::AppendText(text) => {
                unless_joined(sibling.prev_sibling(), text).map(|text| sibling.insert_before(text));
            }
        });
    }

    fn append_based_on_parent_node(&self, element: &Handle, previous: &Handle, child: NodeOrText<Handle>) {
        match self.edit(element, |mut element| element.parent().is_some()) {
            true => self.append_before_sibling(element, child),
            false => self.append(previous, child),
        }
    }

    fn add_attrs_if_missing(&self, element: &Handle, mut more: Vec<Attribute>) {
        self.edit(element, |mut element| {
            if let Part::Element(_, own) = element.value() {
                more.retain(|new| !is_repeat(own, &new.name));
                own.append(&mut more);
            }
        });
    }

    fn remove_from_parent(&self, node: &Handle) {
        self.edit(node, |mut node| node.detach());
    }

    fn reparent_children(&self, from: &Handle, to: &Handle) {
        self.edit(to, |mut to| to.reparent_from_id_append(from.id));
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn parse_error(&self, _: Cow<'static, str>) {}
}
