//! A letter, and the up to four ways in which it can stand in a word.

use smallvec::SmallVec;

use crate::model::{Property, Symbol};

/// A matrix in some orientation, which its two lowest bits give. Scalars and vectors are letters too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter(u32);

pub type Word = SmallVec<[Letter; 8]>;

/// Upright, transposed, conjugated, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orientation(pub u32);

/// Roots sort after all other letters, so that commutation moves them all one way and they pair off.
const ROOT: u32 = 1 << 31;

impl Orientation {
    pub const UPRIGHT: Self = Self(0);
    pub const TRANSPOSED: Self = Self(1);
    pub const CONJUGATED: Self = Self(2);
    pub const ADJOINT: Self = Self(3);
    pub const ALL: [Self; 4] = [Self::UPRIGHT, Self::TRANSPOSED, Self::CONJUGATED, Self::ADJOINT];

    pub fn is_transposed(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn is_conjugated(self) -> bool {
        self.0 & 2 != 0
    }

    pub fn conjugated(self) -> Self {
        Self(self.0 ^ 2)
    }
}

impl Letter {
    pub(super) fn new(position: usize, is_root: bool) -> Self {
        Self((position as u32) << 2 | if is_root { ROOT } else { 0 })
    }

    /// Letters are in the order of their numbers.
    pub fn number(self) -> u32 {
        self.0
    }

    pub fn orientation(self) -> Orientation {
        Orientation(self.0 & 3)
    }

    pub fn is_transposed(self) -> bool {
        self.orientation().is_transposed()
    }

    pub fn upright(self) -> Letter {
        Letter(self.0 & !3)
    }

    /// Flips the orientation bits. Only the alphabet knows which orientations are distinct, so others go through it.
    pub(super) fn turned(self, by: Orientation) -> Letter {
        Letter(self.0 ^ by.0)
    }

    pub(super) fn position(self) -> usize {
        ((self.0 & !ROOT) >> 2) as usize
    }
}

/// What is known of a letter's values. As for a symbol, the property of a complex one is meant with the adjoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub property: Property,
    /// For a random letter this also selects the complex law, so it is set even for a Hermitian one of size 1.
    pub is_complex: bool,
}

impl From<Property> for Kind {
    fn from(property: Property) -> Self {
        Self { property, is_complex: false }
    }
}

impl From<&Symbol> for Kind {
    fn from(symbol: &Symbol) -> Self {
        Self { property: symbol.property, is_complex: symbol.is_complex }
    }
}

impl Kind {
    pub fn with(self, property: Property) -> Self {
        Self { property, ..self }
    }

    /// The bits that transposing flips, and those that conjugating flips. Equal matrices get one orientation.
    pub(super) fn turns(self, is_scalar: bool) -> [Orientation; 2] {
        use {Orientation as O, Property::*};
        match (self.property, self.is_complex) {
            (property, false) if property.is_self_adjoint() || is_scalar => [O::UPRIGHT; 2],
            (_, false) => [O::TRANSPOSED, O::UPRIGHT],
            (property, true) if property.is_self_adjoint() => [if is_scalar { O::UPRIGHT } else { O::TRANSPOSED }; 2],
            (Skew | ComplexOrthogonal, true) if is_scalar => [O::UPRIGHT; 2],
            (property, true) if property == ComplexSymmetric || is_scalar => [O::UPRIGHT, O::CONJUGATED],
            (_, true) => [O::TRANSPOSED, O::CONJUGATED],
        }
    }
}
