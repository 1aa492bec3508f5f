//! Tests of the floating-point side alone: a closed form is the right side of a claim, evaluated in floating point.

mod calculus;
mod checking;
mod complex;
mod entries;
mod estimating;
mod laws;
mod points;
mod proofs;
mod searching;
mod steps;

use super::{Sampling, seeded_point};
use crate::budget::Budget;
use crate::model::{Scope, Statement};
use crate::point::{Array, Point};
use crate::syntax::{Format, Loader};

const SETTING: &str = "dim n, N, k; scalar eta, sigma; scalar delta, lambda positive; vector b[n], c[n]
    matrix A[n,n], M[n,N]; matrix B[n,n], C[n,n] symmetric; matrix S[n,n], T[N,N] positive
    matrix K[n,n] skew; matrix P[n,n] projection; matrix R[n,n] orthogonal; matrix U[n,k], V[n,k] orthonormal
    random z, x[n], y[n], X[n,N] ~ Normal; random Y[n,N] ~ Normal(b, S, T); random W[n,n] ~ Wishart(N, S)
    random G[n,n] ~ GOE; random u[n] ~ Sphere; random O[n,n], H[n,k] ~ Haar; random p[n], q[n] ~ Orthonormal
    random xi, e[N] ~ Noise(sigma^2); random v_i[n] ~ Normal(0, S) for i in 1..N; let Q = X X'";

struct Nothing;

impl Loader for Nothing {
    fn load(&self, _: &str, path: &str) -> Result<(String, String), String> {
        Err(format!("there is no {path}"))
    }
}

fn statement(text: &str) -> Statement {
    statement_in(SETTING, text)
}

fn statement_in(setting: &str, text: &str) -> Statement {
    let mut scope = Scope::new();
    let mut document = scope.read("test", &format!("{setting}\n{text}"), Format::Wick, &Nothing);
    assert!(document.errors.is_empty(), "{text}: {:?}", document.errors);
    document.statements.remove(0)
}

fn seeded(seed: u64) -> Sampling {
    Sampling { seed, samples: None }
}

fn array(rows: &[&[f64]]) -> Array {
    Array { rows: rows.len(), cols: rows[0].len(), entries: rows.concat() }
}

fn point(statement: &Statement, numbers: &[(&str, f64)]) -> Point {
    let given: Vec<_> = numbers.iter().map(|&(name, value)| (name.to_owned(), array(&[&[value]]).into())).collect();
    seeded_point(statement, &statement.range, &given, 1, &Budget::ample()).unwrap()
}

fn value<'a>(statement: &Statement, point: &'a Point, name: &str) -> &'a Array {
    &point.symbols[statement.model.symbols.iter().position(|symbol| symbol.name.ascii == name).unwrap()][0]
}
