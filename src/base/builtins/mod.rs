//! What the language says of each function of one argument and of each law of independent entries, in one row.

/// Makes an enum and its table from one list, so that neither can lack an entry of the other.
macro_rules! table {
    ($name:ident: $row:ident { $($(#[$doc:meta])* $variant:ident => $value:expr,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$variant,)*].into_iter()
            }

            pub fn row(self) -> &'static $row {
                const ROWS: &[$row] = &[$($value,)*];
                &ROWS[self as usize]
            }
        }
    };
}

mod functions;
mod marginals;

pub use functions::{Argument, Function};
pub use marginals::{Bound, Marginal, Values};
