//! Adds entries to the tree and takes them out. A node that changes is written anew.

use std::mem;

use uaix_core::store::StoreResult;

use super::{Child, Key, Node};
use crate::parcel::{Parcels, Value};

/// How large nodes grow. It is no part of the format: a tree of any shape can be read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// The bytes of entries in the top node, which every commit rewrites.
    pub(crate) top_bytes: usize,
    /// The bytes of entries in any other node. A larger entry has a leaf to itself.
    pub(crate) node_bytes: usize,
    /// The children of one node, at least 2.
    pub(crate) fanout: usize,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            top_bytes: 48 << 10,
            node_bytes: 128 << 10,
            fanout: 12,
        }
    }
}

fn weight((key, value): (&Key, &Value)) -> usize {
    const POINTER: usize = 16;
    key.len() + value.length() + POINTER
}

impl Node {
    /// Brings the top node back within its size, after entries were added to it.
    pub(crate) fn settle(&mut self, parcels: &mut Parcels<'_>, shape: Shape) -> StoreResult<()> {
        if self.children.is_empty() && self.weight() > shape.top_bytes {
            self.children = write_all(parcels, Key::new(), mem::take(self).split(shape))?;
        }
        self.sink(parcels, shape, shape.top_bytes)?;
        while self.children.len() > shape.fanout {
            self.children = write_all(parcels, Key::new(), mem::take(self).split(shape))?;
        }
        Ok(())
    }

    /// Removes `keys` from every level, and says whether any was there.
    pub(crate) fn remove(
        &mut self,
        parcels: &mut Parcels<'_>,
        keys: Vec<&Key>,
    ) -> StoreResult<bool> {
        let mut changed = false;
        for &key in &keys {
            changed |= self.entries.remove(key).is_some();
        }
        for (index, share) in self.distribute(keys).into_iter().rev() {
            let mut child = self.children[index].load(parcels)?;
            if child.remove(parcels, share)? {
                let is_empty = child.children.is_empty() && child.entries.is_empty();
                self.replace(parcels, index, Vec::from_iter((!is_empty).then_some(child)))?;
                changed = true;
            }
        }
        Ok(changed)
    }

    fn weight(&self) -> usize {
        self.entries.iter().map(weight).sum()
    }

    /// Hands entries down, the largest share first, until at most `bytes` of them are left.
    fn sink(&mut self, parcels: &mut Parcels<'_>, shape: Shape, bytes: usize) -> StoreResult<()> {
        while !self.children.is_empty() && self.weight() > bytes {
            let mut shares = vec![0; self.children.len()];
            for entry in &self.entries {
                shares[self.route(entry.0)] += weight(entry);
            }
            let index = (0..shares.len()).max_by_key(|&i| shares[i]).unwrap_or(0);
            let mut child = self.children[index].load(parcels)?;
            let entries = mem::take(&mut self.entries).into_iter();
            let (mut share, rest) = entries.partition(|(key, _)| self.route(key) == index);
            self.entries = rest;
            child.entries.append(&mut share);
            child.sink(parcels, shape, shape.node_bytes)?;
            self.replace(parcels, index, child.split(shape))?;
        }
        Ok(())
    }

    fn replace(
        &mut self,
        parcels: &mut Parcels<'_>,
        index: usize,
        parts: Vec<Self>,
    ) -> StoreResult<()> {
        let old = &self.children[index];
        parcels.replaced.push(old.file);
        // A first child also has the keys below its `low`, and may now be split among them.
        let low = if index == 0 {
            Key::new()
        } else {
            old.low.clone()
        };
        let new = write_all(parcels, low, parts)?;
        self.children.splice(index..=index, new);
        Ok(())
    }

    /// The node as one or more of about equal size that are within the shape, in key order.
    fn split(mut self, shape: Shape) -> Vec<Self> {
        let mut parts = Vec::new();
        if self.children.is_empty() {
            let total = self.weight();
            let aim = total / total.div_ceil(shape.node_bytes).max(1);
            let (mut part, mut filled) = (Self::default(), 0);
            for (key, value) in self.entries {
                let more = weight((&key, &value));
                if filled > 0 && (filled >= aim || filled + more > shape.node_bytes) {
                    parts.push(mem::take(&mut part));
                    filled = 0;
                }
                part.entries.insert(key, value);
                filled += more;
            }
            parts.push(part);
        } else {
            for left in (2..=self.children.len().div_ceil(shape.fanout)).rev() {
                let count = self.children.len();
                let children = self.children.split_off(count - count / left);
                let entries = self.entries.split_off(&children[0].low);
                parts.push(Self { children, entries });
            }
            parts.push(self);
            parts.reverse();
        }
        parts
    }

    /// Where a node that was split off the end of another begins.
    fn low(&self) -> Key {
        let child = self.children.first().map(|child| &child.low);
        let low = child.or(self.entries.keys().next());
        low.cloned().unwrap_or_default()
    }
}

/// Writes neighbouring nodes, the first of which begins at `low`.
fn write_all(parcels: &mut Parcels<'_>, low: Key, nodes: Vec<Node>) -> StoreResult<Vec<Child>> {
    let mut first_low = Some(low);
    let write = |mut node: Node| {
        let low = first_low.take().unwrap_or_else(|| node.low());
        let file = parcels.allocate();
        let (bytes, checksum) = parcels.pack(file, &mut node)?;
        parcels.write(parcels.path(file), &bytes, None)?;
        Ok(Child {
            low,
            file,
            checksum,
        })
    };
    nodes.into_iter().map(write).collect()
}
