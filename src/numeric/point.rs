//! Floating-point values for a model's dimensions and symbols.

/// A dense matrix, row by row. A complex one is *packed*: its imaginary part lies below its real part.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub rows: usize,
    pub cols: usize,
    pub entries: Vec<f64>,
}

/// A value for every dimension and symbol, dependent and random ones too.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub dims: Vec<i64>,
    /// By symbol: its one value, or the members of a family. Those of a complex symbol are packed.
    pub symbols: Vec<Vec<Array>>,
}

/// A real part, and an imaginary part unless that is known to be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parts<T> {
    pub re: T,
    pub im: Option<T>,
}

impl<T> From<T> for Parts<T> {
    fn from(re: T) -> Self {
        Self { re, im: None }
    }
}

impl<T> Parts<T> {
    pub fn map<U>(self, mut function: impl FnMut(T) -> U) -> Parts<U> {
        Parts { re: function(self.re), im: self.im.map(function) }
    }
}

impl Parts<Array> {
    pub fn packed(self) -> Array {
        let Array { rows, cols, mut entries } = self.re;
        entries.extend(self.im.into_iter().flat_map(|im| im.entries));
        entries.resize(2 * rows * cols, 0.0);
        Array { rows: 2 * rows, cols, entries }
    }

    /// Packed if it is to be complex. Else there is nothing, unless it is real.
    pub fn into_array(self, is_complex: bool) -> Option<Array> {
        if is_complex {
            return Some(self.packed());
        }
        self.im.iter().flat_map(|im| &im.entries).all(|&entry| entry == 0.0).then_some(self.re)
    }
}

impl Array {
    pub fn parts(&self, is_packed: bool) -> Parts<Array> {
        if !is_packed {
            return self.clone().into();
        }
        let (re, im) = self.entries.split_at(self.entries.len() / 2);
        Parts { re, im: Some(im) }.map(|part| Array { rows: self.rows / 2, cols: self.cols, entries: part.to_vec() })
    }
}
