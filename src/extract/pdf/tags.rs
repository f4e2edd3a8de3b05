//! What a PDF's own tags say of its pages: which words are headings, and which are the cells of tables
//! (ISO 32000-1, 14.7 and 14.8.4). `layout` believes them only where the page agrees.

use std::borrow::Cow;

use lopdf::{Dictionary, Object, ObjectId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::File;
use super::layout::{self, Page, Place, Role, Roles};
use super::sheet::Sheet;
use super::tree::Leaf;

/// Tags that are nested deeper than this are passed over.
const DEEPEST: usize = 64;
/// A longer list of marks is read only once, which keeps the walk linear.
const MOST_SHARED_MARKS: usize = 64;

/// The roles on each page.
#[derive(Default)]
pub struct Tags(Vec<Roles>);

impl Tags {
    pub fn read(file: &File, pages: &[Leaf]) -> Self {
        let Some(root) = file.catalog().and_then(|catalog| file.dictionary(catalog, b"StructTreeRoot"))
        else {
            return Self::default();
        };
        let numbers = pages
            .iter()
            .enumerate()
            .filter_map(|(number, leaf)| Some((std::ptr::from_ref(leaf.dictionary?), number)));
        let mut walk = Walk {
            file,
            role_map: file.dictionary(root, b"RoleMap"),
            page_numbers: numbers.collect(),
            seen: FxHashSet::default(),
            elements: 0,
            roles: vec![Roles::default(); pages.len()],
        };
        walk.children(root, Context::default());
        // Damage to the tags is no damage to any page.
        file.take_damage();
        Self(walk.roles)
    }

    /// Lays out a page, which is counted from 0.
    pub fn arrange(&self, page: usize, sheet: &Sheet) -> Page {
        layout::arrange_tagged(sheet, self.0.get(page).unwrap_or(&Roles::default()))
    }
}

/// What an element inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: usize,
    page: Option<usize>,
    role: Role,
    /// Tables and rows are known by how many elements came before them.
    table: usize,
}

struct Walk<'a> {
    file: &'a File,
    role_map: Option<&'a Dictionary>,
    page_numbers: FxHashMap<*const Dictionary, usize>,
    seen: FxHashSet<ObjectId>,
    elements: usize,
    roles: Vec<Roles>,
}

impl<'a> Walk<'a> {
    fn children(&mut self, parent: &Dictionary, context: Context) {
        let Some(kids) = parent.get(b"K").ok().and_then(|kids| self.open(kids)) else { return };
        match &*kids {
            Object::Array(kids) => {
                for kid in kids {
                    self.open(kid).inspect(|kid| self.child(kid, context));
                }
            }
            only => self.child(only, context),
        }
    }

    /// Nothing, for what has been opened before. The marks on each page are numbered afresh, so elements may share
    /// a list of them, and that is given each time.
    fn open<'b>(&mut self, object: &'b Object) -> Option<Cow<'b, Object>>
    where
        'a: 'b,
    {
        let Ok(id) = object.as_reference() else { return Some(Cow::Borrowed(object)) };
        let opened = self.seen.insert(id).then(|| self.file.peek(id))??;
        let parts = opened.as_array().map_or(std::slice::from_ref(&*opened), Vec::as_slice);
        if parts.len() <= MOST_SHARED_MARKS && parts.iter().all(|part| part.as_i64().is_ok()) {
            self.seen.remove(&id);
        }
        Some(opened)
    }

    fn child(&mut self, child: &Object, context: Context) {
        match child {
            Object::Integer(mcid) => self.content(*mcid, context),
            Object::Dictionary(element) => self.element(element, context),
            _ => {}
        }
    }

    fn content(&mut self, mcid: i64, context: Context) {
        if let (Some(page), Ok(mcid)) = (context.page, mcid.try_into())
            && context.role != Role::default()
        {
            self.roles[page].insert(mcid, context.role);
        }
    }

    fn element(&mut self, element: &Dictionary, mut context: Context) {
        if context.depth > DEEPEST {
            return;
        }
        self.elements += 1;
        context.depth += 1;
        let page = self.file.dictionary(element, b"Pg");
        context.page =
            page.and_then(|page| self.page_numbers.get(&std::ptr::from_ref(page)).copied()).or(context.page);
        if let Some(&Object::Integer(mcid)) = self.file.get(element, b"MCID").filter(|_| !element.has(b"Stm"))
        {
            return self.content(mcid, context);
        }
        match self.kind(element) {
            b"Table" => context.table = self.elements,
            b"TR" => return self.row(element, context),
            b"H" | b"Title" => context.role.heading = Some(1),
            &[b'H', level @ b'1'..=b'6'] => context.role.heading = Some(usize::from(level - b'0')),
            // Most of the tree lies beneath these, and says nothing that we use.
            b"P" | b"L" | b"TOC" | b"Figure" if context.role == Role::default() => return,
            _ => {}
        }
        self.children(element, context);
    }

    fn row(&mut self, row: &Dictionary, context: Context) {
        let Some(kids) = row.get(b"K").ok().and_then(|kids| self.open(kids)) else { return };
        let kids = kids.as_array().map_or(std::slice::from_ref(&*kids), Vec::as_slice);
        let children: Vec<_> = kids.iter().filter_map(|kid| self.open(kid)).collect();
        let children = children.iter().filter_map(|child| child.as_dict().ok());
        let cells: Vec<_> = children.filter(|child| matches!(self.kind(child), b"TD" | b"TH")).collect();
        let first = Place { table: context.table, row: self.elements, column: 0, columns: cells.len() };
        for (column, cell) in cells.into_iter().enumerate() {
            let role = Role { cell: Some(Place { column, ..first }), heading: None };
            self.element(cell, Context { role, ..context });
        }
    }

    /// The standard name of an element's type, which a file may call by a name of its own.
    fn kind<'b>(&self, element: &'b Dictionary) -> &'b [u8]
    where
        'a: 'b,
    {
        let own = self.file.name(element, b"S").unwrap_or_default();
        let mapped = |name: &&[u8]| self.file.name(self.role_map?, name);
        std::iter::successors(Some(own), mapped).take(4).last().unwrap_or(own)
    }
}
