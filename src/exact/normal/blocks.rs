//! Block matrices, as sums of their blocks between injections.

use itertools::Itertools;

use super::{Algebra, selector, selector_letter};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::form::{Form, Letter, Meaning, Slot, Word};
use crate::model::Property;

/// By rows.
pub type Grid = Vec<Vec<Form>>;

/// The injections of blocks of these sizes. Together they resolve the identity.
pub(super) fn partition(algebra: &mut Algebra, sizes: &[Size]) -> Exact<Vec<Form>> {
    if let [only] = sizes {
        return Ok(vec![Form::identity(only)]);
    }
    let (total, mut offset, mut letters) =
        (sizes.iter().fold(Size::default(), |sum, size| &sum + size), Size::default(), Vec::new());
    for size in sizes {
        letters.push(injection(algebra, &total, &offset, size)?);
        offset = &offset + size;
    }
    if !algebra.rules.partitions.contains(&letters) {
        algebra.complete_basis(&letters)?;
        algebra.rules.partitions.push(letters.clone());
    }
    injections(algebra, &letters)
}

pub fn injections(algebra: &mut Algebra, partition: &[Letter]) -> Exact<Vec<Form>> {
    partition.iter().map(|&letter| algebra.letter(letter)).collect()
}

/// The letter that places a block inside a larger size. The block must not be the whole.
pub fn injection(algebra: &mut Algebra, total: &Size, offset: &Size, size: &Size) -> Exact<Letter> {
    let meaning = Meaning::Injection { total: total.clone(), offset: offset.clone(), size: size.clone() };
    if let Some(before) = offset.as_literal().filter(|_| size.is_one()) {
        return selector_letter(algebra, total, Slot::Named(before + 1));
    } else if let Some(known) = algebra.alphabet.find(&meaning) {
        return Ok(known);
    }
    algebra.admit_letters()?;
    let letter = algebra.alphabet.insert(meaning, Shape::new(total, size), Property::General);
    algebra.rules.injections.push(letter);
    for other in algebra.alphabet.letters().collect_vec() {
        relate(algebra, letter, other)?;
        if other != letter && algebra.rules.injections.contains(&other) {
            relate(algebra, other, letter)?;
        }
    }
    Ok(letter)
}

/// Makes the rules for a new selector beside each injection.
pub(super) fn relate_to_blocks(algebra: &mut Algebra, selector: Letter) -> Exact<()> {
    algebra.rules.injections.clone().into_iter().try_for_each(|injection| relate(algebra, injection, selector))
}

/// How many coordinates come before those that the letter picks.
fn offset(algebra: &Algebra, letter: Letter) -> Option<Size> {
    match algebra.alphabet.meaning(letter) {
        Meaning::Injection { offset, .. } => Some(offset.clone()),
        Meaning::Selector(_, Slot::Named(number)) => Some(Size::literal(number - 1)),
        _ => None,
    }
}

/// Adds the rule for `outer other`, if `other` is a block of the block, or for `outer' other`, if it is a block of the
/// whole.
fn relate(algebra: &mut Algebra, outer: Letter, other: Letter) -> Exact<()> {
    algebra.budget.spend(10)?;
    let (Shape { rows: total, cols: size }, theirs) =
        (algebra.alphabet.shape(&[outer]), algebra.alphabet.shape(&[other]));
    let (start, across) =
        (offset(algebra, outer).expect("it is an injection"), [algebra.alphabet.flipped(outer), other]);
    let Some(begin) = offset(algebra, other) else {
        if *algebra.alphabet.meaning(other) == Meaning::Selector(total, Slot::All) {
            let ones = selector(algebra, &size, Slot::All)?;
            set(algebra, across, ones)?;
        }
        return Ok(());
    };
    let (end, finish, logic) = (&start + &size, &begin + &theirs.cols, algebra.logic());
    if theirs.rows == size {
        let inner =
            injection(algebra, &total, &(&start + &begin), &theirs.cols).and_then(|letter| algebra.letter(letter))?;
        set(algebra, [outer, other], inner)
    } else if theirs.rows != total {
        Ok(())
    } else if logic.is_at_least(&begin, &end) || logic.is_at_least(&start, &finish) {
        set(algebra, across, Form::zero(Shape::new(&size, &theirs.cols)))
    } else if !logic.is_at_least(&begin, &start) || !logic.is_at_least(&end, &finish) {
        Ok(())
    } else if theirs.cols == size {
        set(algebra, across, Form::identity(&size))
    } else if size.is_one() {
        Ok(())
    } else {
        let inner =
            injection(algebra, &size, &(&begin - &start), &theirs.cols).and_then(|letter| algebra.letter(letter))?;
        set(algebra, across, inner)
    }
}

/// A rule and its transpose.
fn set(algebra: &mut Algebra, word: [Letter; 2], value: Form) -> Exact<()> {
    let transposed = algebra.transpose(&value)?;
    for (word, value) in [(Word::from_slice(&word), value), (algebra.alphabet.transposed(&word), transposed)] {
        if algebra.rules.starting(&word).is_none() {
            algebra.rules.push(word, value);
        }
    }
    Ok(())
}

pub fn assembled(algebra: &mut Algebra, grid: &Grid) -> Exact<Form> {
    let heights = grid.iter().map(|row| row[0].shape.rows.clone()).collect_vec();
    let widths = grid[0].iter().map(|block| block.shape.cols.clone()).collect_vec();
    let (rows, cols, mut terms) = (partition(algebra, &heights)?, partition(algebra, &widths)?, Vec::new());
    for (block, (row, col)) in grid.iter().flatten().zip(rows.iter().cartesian_product(&cols)) {
        let placed = algebra.multiply(row, block)?;
        terms.push(algebra.outer(&placed, col)?);
    }
    algebra.add(&Shape::new(&rows[0].shape.rows, &cols[0].shape.rows), terms)
}

/// The blocks of a form that was put together from them, on either side or both.
pub fn blocks_of(algebra: &mut Algebra, form: &Form) -> Exact<Option<Grid>> {
    if algebra.rules.partitions.is_empty() || form.shape.is_scalar() {
        return Ok(None);
    }
    let ends = |end: fn(&Word) -> Option<&Letter>, is_transposed: bool| {
        let letters = form.terms.keys().filter_map(end).collect_vec();
        let has = |partition: &[Letter], letter: Letter| {
            letter.is_transposed() == is_transposed && partition.contains(&letter.upright())
        };
        let fits =
            |partition: &&Vec<Letter>| !letters.is_empty() && letters.iter().all(|&&letter| has(partition, letter));
        algebra.rules.partitions.iter().find(fits).cloned()
    };
    let (rows, cols) = (ends(|word| word.first(), false), ends(|word| word.last(), true));
    if rows.is_none() && cols.is_none() {
        return Ok(None);
    }
    let mut side = |partition: Option<Vec<Letter>>, size| {
        partition.map_or_else(|| Ok(vec![Form::identity(size)]), |letters| injections(algebra, &letters))
    };
    let (rows, cols, mut grid) = (side(rows, &form.shape.rows)?, side(cols, &form.shape.cols)?, Grid::new());
    for row in rows {
        let band = algebra.transpose(&row).and_then(|row| algebra.multiply(&row, form))?;
        grid.push(cols.iter().map(|col| algebra.multiply(&band, col)).try_collect()?);
    }
    Ok(Some(grid))
}

/// One step of Gauss–Jordan elimination, given the pivot's inverse. The rest becomes its Schur complement, and after a
/// step at each place of the diagonal the whole is the inverse.
pub fn exchanged(algebra: &mut Algebra, grid: &Grid, pivot: usize, inverse: &Form) -> Exact<Grid> {
    let mut next = grid.clone();
    for (i, j) in (0..grid.len()).cartesian_product(0..grid.len()) {
        next[i][j] = match (i == pivot, j == pivot) {
            (true, true) => inverse.clone(),
            (true, false) => algebra.chain(&[&Fraction::integer(-1).into(), inverse, &grid[pivot][j]])?,
            (false, true) => algebra.multiply(&grid[i][pivot], inverse)?,
            (false, false) => algebra
                .chain(&[&grid[i][pivot], inverse, &grid[pivot][j]])
                .and_then(|through| algebra.subtract(&grid[i][j], &through))?,
        };
    }
    Ok(next)
}
