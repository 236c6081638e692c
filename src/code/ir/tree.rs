//! A file's syntax, as the front ends of Go, Java, Kotlin and C# walk it.

use std::ops::Range;

const NONE: u32 = u32::MAX;

/// Built from the leaves up: each node takes those that are still loose as its children.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Stored>,
    loose: Vec<u32>,
}

struct Stored {
    kind: &'static str,
    /// What it is to its parent.
    field: &'static str,
    bytes: Range<u32>,
    parent: u32,
    first_child: u32,
    next: u32,
    is_named: bool,
}

/// How far a tree has been built.
#[derive(Clone, Copy)]
pub struct Growth {
    nodes: usize,
    loose: usize,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

impl Tree {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn growth(&self) -> Growth {
        Growth { nodes: self.nodes.len(), loose: self.loose.len() }
    }

    pub fn cut_back(&mut self, to: Growth) {
        self.nodes.truncate(to.nodes);
        self.loose.truncate(to.loose);
    }

    /// Adds a node around those that were added `since`. One that isn't named is a keyword or a symbol.
    pub fn add(&mut self, since: Growth, kind: &'static str, bytes: Range<usize>, is_named: bool) {
        let (index, mut first_child) = (self.nodes.len() as u32, NONE);
        for child in self.loose.drain(since.loose..).rev() {
            let stored = &mut self.nodes[child as usize];
            (stored.parent, stored.next) = (index, std::mem::replace(&mut first_child, child));
        }
        let bytes = bytes.start as u32..bytes.end as u32;
        self.nodes.push(Stored { kind, field: "", bytes, parent: NONE, first_child, next: NONE, is_named });
        self.loose.push(index);
    }

    /// Says what the latest node is to its parent.
    pub fn set_field(&mut self, field: &'static str) {
        self.nodes.last_mut().into_iter().for_each(|latest| latest.field = field);
    }

    pub fn set_kind(&mut self, kind: &'static str) {
        self.nodes.last_mut().into_iter().for_each(|latest| latest.kind = kind);
    }

    /// Each node comes after those in it.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.nodes.len() as u32).map(|index| Node { tree: self, index })
    }

    /// The latest node, which in a finished tree is the whole file.
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: self.nodes.len() as u32 - 1 }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    fn stored(self) -> &'t Stored {
        &self.tree.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Option<Self> {
        (index != NONE).then_some(Self { index, ..self })
    }

    pub fn kind(self) -> &'static str {
        self.stored().kind
    }

    pub fn is_named(self) -> bool {
        self.stored().is_named
    }

    pub fn byte_range(self) -> Range<usize> {
        self.start_byte()..self.end_byte()
    }

    pub fn start_byte(self) -> usize {
        self.stored().bytes.start as usize
    }

    pub fn end_byte(self) -> usize {
        self.stored().bytes.end as usize
    }

    pub fn parent(self) -> Option<Self> {
        self.at(self.stored().parent)
    }

    fn next_sibling(self) -> Option<Self> {
        self.at(self.stored().next)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.at(self.stored().first_child), |child| child.next_sibling())
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_named())
    }

    pub fn named_child(self, position: usize) -> Option<Self> {
        self.named_children().nth(position)
    }

    pub fn children_by_field_name(self, field: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.stored().field == field)
    }

    pub fn child_by_field_name(self, field: &str) -> Option<Self> {
        self.children_by_field_name(field).next()
    }
}
