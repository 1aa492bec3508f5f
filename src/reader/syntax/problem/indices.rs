//! A subscript that chooses nothing, and an index out of its place.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadIndex {
    NoEntry { number: i64, size: String },
    TwoSizes { first: String, second: String },
    NotFree { index: String },
    NotRandom { name: String },
    AsValue { name: String },
    OtherRange { index: String, size: String },
}
