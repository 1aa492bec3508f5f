//! Printing a sum over indices. Where its links lie in series and in parallel it is a product with `diag`, `.*`, `kron`
//! or `vec`, and otherwise it is written out.

use std::mem::take;

use itertools::Itertools;

use super::Printer;
use super::coefficient::product;
use super::entries::kronecker;
use super::words::{oriented, transposed_if, unwritable};
use crate::Exact;
use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, Orientation, Slot, Word};
use crate::notation::Formula;

#[derive(Clone)]
enum Piece {
    Letter(Letter),
    /// A matrix that is printed already, and whether it is symmetric.
    Formula(Formula, bool),
}

/// A product of matrices.
type Path = Vec<Piece>;

/// What meets an index without leading to another.
#[derive(Default)]
struct Vertex {
    /// Columns.
    leaves: Vec<Path>,
    loops: Vec<Path>,
    /// The loops that are diagonal symbols.
    scalings: Path,
}

struct Reduction<'a, 'p> {
    printer: &'a Printer<'p>,
    first: u32,
    counts: &'a [Size],
    vertices: Vec<Vertex>,
    links: Vec<([usize; 2], Path)>,
    is_real: bool,
}

fn call(function: &'static str, argument: Formula) -> Formula {
    Formula::call(function, Vec::new(), vec![argument])
}

impl Printer<'_> {
    /// A sum with the matrices of families beside it, which become members inside it, and how many letters that is.
    pub(super) fn network_of_members(&self, word: &[Letter]) -> Exact<Option<(Formula, usize)>> {
        let alphabet = &self.algebra.alphabet;
        let family = |at: usize, is_transposed| {
            word.get(at).copied().filter(|&letter| {
                matches!(alphabet.meaning(letter), Meaning::Family(_))
                    && letter.is_transposed() == is_transposed
                    && !alphabet.cols(letter.upright()).is_one()
            })
        };
        let before = family(0, false);
        let at = usize::from(before.is_some());
        let around = [before, family(at + 1, true)];
        if around == [None; 2] || !matches!(alphabet.meaning(word[at]), Meaning::Sum { .. }) {
            return Ok(None);
        }
        Ok(Some((self.network(word[at], around)?, 1 + around.iter().flatten().count())))
    }

    pub(super) fn network(&self, letter: Letter, around: [Option<Letter>; 2]) -> Exact<Formula> {
        let alphabet = &self.algebra.alphabet;
        let Meaning::Sum { first, counts, body } = alphabet.meaning(letter) else {
            unreachable!("only a sum is a network")
        };
        let reduction = Reduction::of(self, *first, counts, body).filter(|_| around == [None; 2]);
        if let Some(formula) = reduction.map(|reduction| reduction.formula(body)).transpose()?.flatten() {
            return Ok(self.turned(letter, formula));
        } else if let Some(formula) = self.partial_trace(counts.len(), body)?.filter(|_| around == [None; 2]) {
            return Ok(self.turned(letter, formula));
        }
        let (word, coefficient) = body.only_term().filter(|_| around != [None; 2] || letter.is_transposed()).unzip();
        let term = match word.zip(coefficient) {
            Some((word, coefficient)) => {
                let word = if letter.is_transposed() { alphabet.transposed(word) } else { word.clone() };
                let word: Word = around[0].into_iter().chain(word).chain(around[1]).collect();
                self.form(&Form::term(alphabet.shape(&word), word, coefficient.clone()))?
            }
            None if around == [None; 2] && !letter.is_transposed() => self.form(body)?,
            None => return Err(unwritable()),
        };
        counts
            .iter()
            .zip(*first..first + counts.len() as u32)
            .rev()
            .try_fold(term, |term, (count, number)| Ok(self.sum(self.index(Slot::Bound(number))?, count, term)))
    }
}

impl Printer<'_> {
    /// The body is an entry between two pairs of indices that share one, placed at the other two.
    fn partial_trace(&self, indices: usize, body: &Form) -> Exact<Option<Formula>> {
        let alphabet = &self.algebra.alphabet;
        let parts = || {
            let (word, scalar) = body.only_term().filter(|_| indices == 3)?;
            let (&[row, col], &[(atom, 1)]) =
                (&word[..], scalar.as_term().filter(|term| term.1 == 1.into())?.0.powers())
            else {
                return None;
            };
            let readings = [Word::from(alphabet.word(atom)), alphabet.transposed(alphabet.word(atom))];
            readings.into_iter().cartesian_product(0..2).find_map(|(word, traced)| {
                let [first, inner @ .., last] = &word[..] else { return None };
                let (left, right) = (alphabet.meaning(*first).positions(), alphabet.meaning(*last).positions());
                let is_bound = |letter: &Letter| matches!(alphabet.place(*letter), Some(Slot::Bound(_)));
                let fits = left.len() == 2
                    && right.len() == 2
                    && [left[1 - traced], right[1 - traced], left[traced]] == [row, col.upright(), right[traced]]
                    && [row, col.upright(), left[traced]].iter().filter(|letter| is_bound(letter)).unique().count()
                        == 3
                    && !inner.is_empty()
                    && !alphabet.has_index(inner, |slot| matches!(slot, Slot::Bound(_)));
                fits.then(|| (Word::from(inner), [left[0], left[1]], traced))
            })
        };
        let Some((inner, factors, traced)) = parts() else { return Ok(None) };
        let sizes = factors.map(|factor| self.size(alphabet.rows(factor)));
        let first = (traced == 0).then(|| Formula::Integer(1u8.into()));
        Ok(Some(Formula::call(
            "ptrace",
            Vec::new(),
            [self.product(&inner)?].into_iter().chain(sizes).chain(first).collect(),
        )))
    }
}

impl<'a, 'p> Reduction<'a, 'p> {
    /// Nothing unless each index stands only at the ends of words.
    fn of(printer: &'a Printer<'p>, first: u32, counts: &'a [Size], body: &Form) -> Option<Self> {
        let (alphabet, (_, coefficient)) = (&printer.algebra.alphabet, body.only_term()?);
        let mut reduction = Self {
            printer,
            first,
            counts,
            vertices: counts.iter().map(|_| Vertex::default()).collect(),
            links: Vec::new(),
            is_real: alphabet.letters_of(body).into_iter().all(|letter| alphabet.is_real(letter)),
        };
        for &(atom, exponent) in coefficient.as_term().filter(|term| term.1 == 1.into())?.0.powers() {
            let mut word = Word::from(alphabet.word(atom));
            let row = |word: &[Letter]| reduction.vertex(printer.picked(word[0], *word.get(1)?)?);
            if row(&word).is_none() {
                word = alphabet.transposed(&word);
            }
            let (row, col) = (row(&word)?, row(&alphabet.transposed(&word)));
            let inner = &word[1..word.len() - usize::from(col.is_some())];
            if inner.is_empty()
                || !(1..=8).contains(&exponent)
                || alphabet.has_index(inner, |slot| reduction.vertex(slot).is_some())
            {
                return None;
            }
            for path in std::iter::repeat_n(inner.iter().copied().map(Piece::Letter).collect_vec(), exponent as usize) {
                match col {
                    None => reduction.vertices[row].leaves.push(path),
                    Some(col) if col == row && inner.iter().all(|&letter| alphabet.is_diagonal(letter)) => {
                        reduction.vertices[row].scalings.extend(path)
                    }
                    Some(col) => reduction.link([row, col], path),
                }
            }
        }
        Some(reduction)
    }

    fn vertex(&self, slot: Slot) -> Option<usize> {
        let Slot::Bound(number) = slot else { return None };
        number.checked_sub(self.first).map(|at| at as usize).filter(|&at| at < self.counts.len())
    }

    fn link(&mut self, ends: [usize; 2], path: Path) {
        if ends[0] == ends[1] { self.vertices[ends[0]].loops.push(path) } else { self.links.push((ends, path)) }
    }

    fn transposed(&self, path: Path) -> Path {
        let flipped = path.into_iter().rev().map(|piece| match piece {
            Piece::Letter(letter) => Piece::Letter(self.printer.algebra.alphabet.flipped(letter)),
            Piece::Formula(formula, true) => Piece::Formula(formula, true),
            Piece::Formula(formula @ (Formula::Ones(_) | Formula::Transpose(_)), _) => {
                Piece::Formula(transposed_if(true, formula), false)
            }
            Piece::Formula(formula, _) if self.is_real => Piece::Formula(transposed_if(true, formula), false),
            Piece::Formula(formula, _) => Piece::Formula(oriented(Orientation::TRANSPOSED, formula), false),
        });
        flipped.collect()
    }

    fn written(&self, path: Path) -> Exact<Formula> {
        let mut factors = Vec::new();
        for run in path.chunk_by(|a, b| matches!((a, b), (Piece::Letter(_), Piece::Letter(_)))) {
            match run {
                [Piece::Formula(formula, _)] => factors.push(formula.clone()),
                _ => factors.extend(
                    self.printer.word(
                        &run.iter()
                            .filter_map(|piece| if let Piece::Letter(letter) = piece { Some(*letter) } else { None })
                            .collect_vec(),
                    )?,
                ),
            }
        }
        Ok(product(factors))
    }

    fn hadamard(&self, mut paths: Vec<Path>) -> Exact<Path> {
        if paths.len() < 2 {
            return Ok(paths.pop().unwrap_or_default());
        }
        Ok(vec![Piece::Formula(
            Formula::Hadamard(paths.into_iter().map(|path| self.written(path)).try_collect()?),
            false,
        )])
    }

    fn diag(&self, path: Path, is_matrix: bool) -> Exact<Path> {
        Ok(vec![Piece::Formula(call("diag", self.written(path)?), is_matrix)])
    }

    /// Takes the columns at a vertex, and its scalings.
    fn columns(&mut self, at: usize) -> Exact<(Vec<Path>, Path)> {
        let Vertex { leaves, loops, scalings } = take(&mut self.vertices[at]);
        let diagonals: Vec<_> = loops.into_iter().map(|path| self.diag(path, false)).try_collect()?;
        Ok(([diagonals, leaves].concat(), scalings))
    }

    /// All that is at a vertex, as a column.
    fn as_column(&mut self, at: usize) -> Exact<Path> {
        Ok(match self.columns(at)? {
            (columns, scalings) if columns.is_empty() && scalings.is_empty() => {
                vec![Piece::Formula(self.printer.ones(&self.counts[at]), false)]
            }
            (columns, scalings) if columns.is_empty() => self.diag(scalings, false)?,
            (columns, scalings) => [scalings, self.hadamard(columns)?].concat(),
        })
    }

    /// The same as a diagonal matrix. The identity is empty.
    fn as_diagonal(&mut self, at: usize) -> Exact<Path> {
        let (columns, scalings) = self.columns(at)?;
        Ok(if columns.is_empty() { scalings } else { [scalings, self.diag(self.hadamard(columns)?, true)?].concat() })
    }

    /// Takes the links that have this end, each turned to lead to it from its other end.
    fn links_into(&mut self, at: usize, from: impl Fn(usize) -> bool) -> Vec<(usize, Path)> {
        let links =
            self.links.extract_if(.., |link| link.0.contains(&at) && from(link.0[0] + link.0[1] - at)).collect_vec();
        links
            .into_iter()
            .map(|(ends, path)| if ends[1] == at { (ends[0], path) } else { (ends[1], self.transposed(path)) })
            .collect()
    }

    /// Sums the vertices that are not kept, as far as that goes. A scalar reads better as a sum than with `.*`.
    fn reduce(&mut self, inner: &mut Vec<usize>, is_scalar: bool) -> Exact<()> {
        let is_simple = |reduction: &Self, at: usize| {
            let (Vertex { leaves, loops, .. }, links) =
                (&reduction.vertices[at], reduction.links.iter().filter(|link| link.0.contains(&at)));
            match links.clone().count() {
                _ if !is_scalar => matches!(links.map(|link| link.0[0] + link.0[1]).unique().count(), 1 | 2),
                1 => leaves.len() + loops.len() <= 1,
                count => count == 2 && leaves.is_empty() && loops.len() <= 1,
            }
        };
        while let Some(position) = inner.iter().position(|&at| is_simple(self, at)) {
            let at = inner.remove(position);
            let mut links = self.links_into(at, |_| true);
            if links.len() > 2 {
                let grouped = links.into_iter().into_group_map().into_iter().sorted_by_key(|group| group.0);
                links = grouped.map(|(from, paths)| self.hadamard(paths).map(|path| (from, path))).try_collect()?;
            }
            let (from, path) = links.remove(0);
            match links.pop() {
                Some((to, onward)) => {
                    let path = [path, self.as_diagonal(at)?, self.transposed(onward)].concat();
                    self.link([from, to], path);
                }
                None => {
                    let path = [path, self.as_column(at)?].concat();
                    self.vertices[from].leaves.push(path);
                }
            }
        }
        Ok(())
    }

    fn formula(mut self, body: &Form) -> Exact<Option<Formula>> {
        let (alphabet, word) = (&self.printer.algebra.alphabet, body.only_term().expect("the body was read").0);
        if !word.iter().all(|&letter| alphabet.is_coordinate(letter)) {
            return Ok(None);
        }
        let ports = |at: usize| match word.get(at).map(|&letter| (letter, alphabet.meaning(letter))) {
            Some((_, Meaning::Tensor(factors))) => factors.clone(),
            other => other.map(|found| found.0.upright()).into_iter().collect(),
        };
        let (rows, cols) = (ports(0), ports(1));
        let kept = rows.iter().chain(&cols).filter_map(|&port| self.port(port)).collect_vec();
        let mut inner = (0..self.counts.len()).filter(|at| !kept.contains(at)).collect_vec();
        self.reduce(&mut inner, word.is_empty())?;
        let path = match (&inner[..], word.is_empty()) {
            (&[last], true) => return self.scalar(last),
            ([], false) => self.between(&rows, &cols)?,
            _ => None,
        };
        path.map(|path| self.written(path)).transpose()
    }

    fn port(&self, letter: Letter) -> Option<usize> {
        self.vertex(self.printer.algebra.alphabet.place(letter)?)
    }

    fn scalar(&mut self, at: usize) -> Exact<Option<Formula>> {
        let vertex = &mut self.vertices[at];
        let path = match (vertex.leaves.len(), vertex.loops.len()) {
            (0, 0 | 1) => {
                let path = [take(&mut vertex.scalings), take(&mut vertex.loops).concat()].concat();
                return Ok(Some(Formula::Trace(Box::new(self.written(path)?))));
            }
            (2, 0 | 1) => {
                let (mut right, mut left) = (vertex.leaves.remove(1), vertex.leaves.remove(0));
                // The conjugate goes first, where it becomes an adjoint. What stands between is diagonal.
                if matches!(right[0], Piece::Letter(letter) if letter.orientation().is_conjugated()) {
                    (left, right) = (right, left);
                }
                [self.transposed(left), self.as_diagonal(at)?, right].concat()
            }
            (0, 2) | (1, 0 | 1) => {
                let left = match vertex.leaves.pop() {
                    Some(leaf) => leaf,
                    None => {
                        let path = vertex.loops.remove(0);
                        self.diag(path, false)?
                    }
                };
                [self.transposed(left), self.as_column(at)?].concat()
            }
            _ => return Ok(None),
        };
        self.written(path).map(Some)
    }

    /// The matrix from one factor of the rows to one of the columns. Either may be missing.
    fn block(&mut self, row: Option<Letter>, col: Option<Letter>) -> Exact<Path> {
        if let Some((row, col)) = row.and_then(|row| self.port(row)).zip(col.and_then(|col| self.port(col))) {
            let links = self.links_into(col, |from| from == row).into_iter().map(|link| link.1).collect_vec();
            if row == col || !links.is_empty() {
                return Ok([self.as_diagonal(row)?, self.hadamard(links)?, self.as_diagonal(col)?].concat());
            }
        }
        let mut column = |port: Option<Letter>| match port.map(|port| (port, self.port(port))) {
            Some((_, Some(at))) => self.as_column(at),
            other => other.into_iter().map(|found| Ok(Piece::Formula(self.printer.factor(found.0)?, false))).collect(),
        };
        let (left, right) = (column(row)?, column(col)?);
        Ok([left, self.transposed(right)].concat())
    }

    /// Whether each index and each link lies within one pair.
    fn is_parted_by(&self, pairs: &[[Option<Letter>; 2]]) -> bool {
        let vertices = pairs
            .iter()
            .map(|pair| pair.iter().flatten().filter_map(|&port| self.port(port)).dedup().collect_vec())
            .collect_vec();
        vertices.iter().flatten().all_unique()
            && self.links.iter().all(|link| vertices.iter().any(|pair| link.0.iter().all(|end| pair.contains(end))))
    }

    fn between(&mut self, rows: &[Letter], cols: &[Letter]) -> Exact<Option<Path>> {
        let (printer, count) = (self.printer, rows.len().max(cols.len()));
        let spread = |ports: &[Letter]| {
            let places = (0..count).combinations(ports.len());
            places
                .map(|places| {
                    (0..count)
                        .map(|at| places.iter().position(|&place| place == at).map(|port| ports[port]))
                        .collect_vec()
                })
                .collect_vec()
        };
        let mut straight = spread(rows)
            .into_iter()
            .cartesian_product(spread(cols))
            .map(|(rows, cols)| rows.into_iter().zip(cols).map(<[_; 2]>::from).collect_vec());
        let size = |port: Letter| printer.algebra.alphabet.rows(port);
        let (pairs, after) = match (straight.find(|pairs| self.is_parted_by(pairs)), rows, cols) {
            (Some(pairs), ..) => (pairs, None),
            (None, &[col, row], []) if self.is_parted_by(&[[Some(row), Some(col)]]) => {
                let matrix = self.block(Some(row), Some(col))?;
                let matrix = if matrix.is_empty() { printer.identity(size(row)) } else { self.written(matrix)? };
                return Ok(Some(vec![Piece::Formula(call("vec", matrix), false)]));
            }
            (None, &[a, b], &[c, d]) if self.is_parted_by(&[[Some(a), Some(d)], [Some(b), Some(c)]]) => {
                let swap = Formula::call("commutation", Vec::new(), vec![printer.size(size(d)), printer.size(size(c))]);
                (vec![[Some(a), Some(d)], [Some(b), Some(c)]], Some(Piece::Formula(swap, false)))
            }
            _ => return Ok(None),
        };
        let mut blocks: Vec<_> = pairs.iter().map(|&[row, col]| self.block(row, col)).try_collect()?;
        if blocks.len() == 1 || blocks.iter().all(Vec::is_empty) {
            return Ok(Some(blocks.swap_remove(0).into_iter().chain(after).collect()));
        }
        let factors = blocks.into_iter().zip(&pairs).map(|(block, pair)| match pair[0].filter(|_| block.is_empty()) {
            Some(row) => Ok(printer.identity(size(row))),
            None => self.written(block),
        });
        Ok(Some([Piece::Formula(kronecker(factors.try_collect()?), false)].into_iter().chain(after).collect()))
    }
}
