//! A product of traces as a graph: vertices are summed indices, and links are copies of random letters or the fixed
//! words between them.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::Exact;
use crate::domain::Size;
use crate::form::{Letter, Word};
use crate::labelling::{Hyperedge, Vertex, canonical};
use crate::normal::Algebra;

/// The end of a link on a side of size 1.
pub(super) const OPEN: Vertex = Vertex::MAX;

/// A mark, which is still to be put in a block, or from `FIRST_WORD` on a fixed word. Its lowest bit transposes a word.
pub(super) type Label = u32;
pub(super) const FIRST_WORD: Label = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Link {
    pub label: Label,
    /// Its row and its column.
    pub ends: [Vertex; 2],
}

impl Link {
    pub fn is_mark(&self) -> bool {
        self.label < FIRST_WORD
    }
}

/// In canonical form the links are sorted, so the marks come first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Graph {
    /// For each vertex, a position in the list of sizes.
    pub sizes: SmallVec<[u16; 12]>,
    pub links: SmallVec<[Link; 12]>,
}

impl Graph {
    pub fn append(&mut self, other: &Graph) {
        let shift = self.sizes.len() as Vertex;
        self.sizes.extend_from_slice(&other.sizes);
        self.links.extend(
            other.links.iter().map(|link| Link { ends: link.ends.map(|end| end.saturating_add(shift)), ..*link }),
        );
    }

    fn vertex(&mut self, size: Option<u16>) -> Vertex {
        self.sizes.extend(size);
        if size.is_some() { self.sizes.len() as Vertex - 1 } else { OPEN }
    }
}

/// The words and sizes that graphs refer to. Words are not simplified, so the recursion is exact for free letters.
pub(super) struct Tables<'a> {
    pub algebra: &'a mut Algebra,
    pub sizes: IndexSet<Size, FxBuildHasher>,
    words: IndexSet<Word, FxBuildHasher>,
    are_symmetric: Vec<bool>,
}

impl<'a> Tables<'a> {
    pub fn new(algebra: &'a mut Algebra) -> Self {
        Self { algebra, sizes: IndexSet::default(), words: IndexSet::default(), are_symmetric: Vec::new() }
    }

    pub fn word(&self, label: Label) -> Word {
        let word = &self.words[(label - FIRST_WORD) as usize / 2];
        if label.is_multiple_of(2) { Word::from_slice(word) } else { self.algebra.alphabet.transposed(word) }
    }

    /// A link for a word, turned so that the word is upright.
    fn link(&mut self, word: Word, [row, col]: [Vertex; 2]) -> Link {
        let transposed = self.algebra.alphabet.transposed(&word);
        let order = word.cmp(&transposed);
        let (at, is_new) = self.words.insert_full(if order.is_le() { word } else { transposed });
        self.are_symmetric.extend(is_new.then_some(order.is_eq()));
        Link { label: FIRST_WORD + 2 * at as Label, ends: if order.is_le() { [row, col] } else { [col, row] } }
    }

    fn is_symmetric(&self, link: &Link) -> bool {
        !link.is_mark() && self.are_symmetric[(link.label - FIRST_WORD) as usize / 2]
    }

    /// The trace of a word, in which `mark` tells the random letters.
    pub fn read(&mut self, word: &[Letter], mark: impl Fn(Letter) -> Option<Label>) -> Graph {
        let pieces = word.chunk_by(|&a, &b| mark(a).is_none() && mark(b).is_none()).collect_vec();
        let mut graph = Graph::default();
        let starts = pieces.iter().map(|piece| self.algebra.alphabet.rows(piece[0]).clone()).collect_vec();
        let starts = starts
            .into_iter()
            .map(|size| graph.vertex((!size.is_one()).then(|| self.sizes.insert_full(size).0 as u16)))
            .collect_vec();
        for (piece, (row, col)) in pieces.into_iter().zip(starts.into_iter().circular_tuple_windows()) {
            graph.links.push(match mark(piece[0]) {
                Some(label) => Link { label, ends: if piece[0].is_transposed() { [col, row] } else { [row, col] } },
                None => self.link(piece.into(), [row, col]),
            });
        }
        graph
    }

    /// The connected parts in canonical form, once each vertex between just two words has been summed. Only the
    /// vertices that have an end, and those in `kept`, count.
    pub fn parts(&mut self, mut graph: Graph, kept: [Vertex; 2]) -> Exact<SmallVec<[Graph; 2]>> {
        let mut degrees: SmallVec<[u16; 24]> = smallvec![0; graph.sizes.len()];
        for link in &graph.links {
            // A mark counts for more, so that its vertex stays.
            link.ends
                .iter()
                .filter(|&&end| end != OPEN)
                .for_each(|&end| degrees[end as usize] += if link.is_mark() { 3 } else { 1 });
        }
        let alone = kept.into_iter().filter(|&vertex| degrees.get(vertex as usize) == Some(&0));
        let mut parts: SmallVec<_> = alone
            .map(|vertex| Graph { sizes: smallvec![graph.sizes[vertex as usize]], links: SmallVec::new() })
            .collect();
        for vertex in degrees.iter().positions(|&degree| degree == 2) {
            self.join(&mut graph, vertex as Vertex);
        }
        while let Some(first) = graph.links.pop() {
            let (mut part, mut numbers) =
                (Graph::default(), SmallVec::<[Vertex; 24]>::from_elem(OPEN, graph.sizes.len()));
            let mut next = Some(first);
            while let Some(mut link) = next {
                for end in link.ends.iter_mut().filter(|end| **end != OPEN) {
                    if numbers[*end as usize] == OPEN {
                        numbers[*end as usize] = part.vertex(Some(graph.sizes[*end as usize]));
                    }
                    *end = numbers[*end as usize];
                }
                part.links.push(link);
                let touches = |link: &Link| link.ends.iter().any(|&end| end != OPEN && numbers[end as usize] != OPEN);
                next = graph.links.iter().position(touches).map(|at| graph.links.swap_remove(at));
            }
            parts.push(self.canonical(part)?);
        }
        Ok(parts)
    }

    /// Multiplies the two words that meet at a vertex, unless they are one loop.
    fn join(&mut self, graph: &mut Graph, vertex: Vertex) {
        let Some((first, second)) = graph.links.iter().positions(|link| link.ends.contains(&vertex)).collect_tuple()
        else {
            return;
        };
        let (left, right) = (graph.links[first], graph.links.swap_remove(second));
        let (turns_left, turns_right) = (left.ends[0] == vertex, right.ends[1] == vertex);
        let mut word = self.word(left.label + Label::from(turns_left));
        word.extend_from_slice(&self.word(right.label + Label::from(turns_right)));
        graph.links[first] =
            self.link(word, [left.ends[usize::from(turns_left)], right.ends[usize::from(!turns_right)]]);
    }

    fn canonical(&self, mut graph: Graph) -> Exact<Graph> {
        if graph.sizes.len() > 1 {
            let mut edges = Vec::with_capacity(2 * graph.links.len());
            for link in &graph.links {
                let ends = link.ends.into_iter().filter(|&end| end != OPEN);
                edges.push(Hyperedge { label: link.label.into(), ends: ends.clone().collect() });
                edges.extend(
                    self.is_symmetric(link).then(|| Hyperedge { label: link.label.into(), ends: ends.rev().collect() }),
                );
            }
            let colours: SmallVec<[u64; 12]> = graph.sizes.iter().map(|&size| size.into()).collect();
            let numbers = canonical(&colours, &edges, &self.algebra.budget)?.numbers;
            numbers.iter().zip(colours).for_each(|(&number, size)| graph.sizes[number as usize] = size as u16);
            for link in &mut graph.links {
                link.ends = link.ends.map(|end| numbers.get(end as usize).copied().unwrap_or(OPEN));
                if self.is_symmetric(link) {
                    link.ends.sort_unstable();
                }
            }
        }
        graph.links.sort_unstable();
        Ok(graph)
    }
}
