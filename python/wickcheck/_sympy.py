"""From the tree of a closed form to a SymPy expression."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

# An `I` takes its size from what it is added to or multiplied by.
_UNSIZED = sympy.Identity(sympy.Dummy("size"))

# Of a matrix, they act entry by entry.
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "abs": sympy.Abs,
    "arccos": sympy.acos,
    "arcsin": sympy.asin,
    "digamma": sympy.digamma,
    "exp": sympy.exp,
    "gamma": sympy.gamma,
    "log": sympy.log,
    "relu": lambda entry: sympy.Max(entry, 0),
    "sign": sympy.sign,
    "step": lambda entry: sympy.Heaviside(entry, 0),
}


def convert(tree: list[Any], signature: dict[str, Any]) -> Any:
    value = _node(tree, signature["names"])
    if not signature["shape"]:
        return value
    rows, cols = map(_size, signature["shape"])
    return sympy.ZeroMatrix(rows, cols) if value == 0 else _sized(value, rows)


def _size(size: list[Any]) -> Any:
    constant, terms = size
    return sympy.Add(constant, *(sympy.Mul(times, *map(sympy.Symbol, dims)) for times, dims in terms))


def _symbol(name: str, shape: list[Any] | None) -> Any:
    return sympy.MatrixSymbol(name, *map(_size, shape)) if shape else sympy.Symbol(name)


def _sized(value: Any, size: Any) -> Any:
    return value.xreplace({_UNSIZED: sympy.Identity(size)})


def _node(tree: list[Any], shapes: dict[str, Any]) -> Any:
    if tree[0] in ("sum", "fold"):
        # The index is a name in the terms, as a scalar is.
        shapes = shapes | {tree[1]: None}
    match [_node(part, shapes) if isinstance(part, list) else part for part in tree]:
        case ["integer", digits]:
            return sympy.Integer(digits)
        case ["name", name]:
            return _symbol(name, shapes[name])
        case ["member", family, name, index] if index.isdigit() and family in shapes:
            return _symbol(name, shapes[family])
        case ["member", _, name, _]:
            raise ValueError(f"SymPy has no form for `{name}`")
        case ["identity"]:
            return _UNSIZED
        case ["identity", size]:
            return sympy.Identity(size)
        case ["ones", size]:
            return sympy.OneMatrix(size, 1)
        case ["unit", at, size]:
            return _unit(at, size)
        case ["delta", left, right]:
            return sympy.KroneckerDelta(left, right)
        case ["entry", matrix, *subscripts]:
            return _entry(matrix, subscripts)
        case ["diag", operand]:
            return (
                sympy.DiagMatrix(operand)
                if 1 in operand.shape
                else _column(operand.rows, lambda row: operand[row, row])
            )
        case ["hadamard", *factors]:
            size = next(factor.rows for factor in factors if not factor.has(_UNSIZED))
            return sympy.HadamardProduct(*(_sized(factor, size) for factor in factors))
        case ["kron", left, right]:
            return sympy.KroneckerProduct(left, right)
        case ["row", *blocks]:
            return blocks
        case ["blocks", *rows]:
            return _blocks(rows)
        case ["relation", left, relation, right]:
            return sympy.Rel(left, right, relation)
        case ["sum", index, count, term, *conditions]:
            kept = sympy.Piecewise((1, sympy.And(*conditions)), (0, True))
            if term.is_Matrix:
                raise ValueError("SymPy has no form for a sum of matrices over an index")
            return sympy.Sum(kept * term, (sympy.Symbol(index), 1, count))
        case ["fold", index, is_product, first, last, term]:
            if term.is_Matrix:
                raise ValueError("SymPy has no form for a sum or product of matrices over an index")
            # SymPy continues a range that is less than empty, where the language stops.
            limits = (sympy.Symbol(index), first, last if _has_no_fall(first, last) else sympy.Max(last, first - 1))
            return sympy.Product(term, limits) if is_product else sympy.Sum(term, limits)
        case ["raised", base, exponent]:
            return sympy.MatPow(base, exponent) if base.is_Matrix else base**exponent
        case ["factorial", count, stride]:
            return sympy.factorial(count) if stride == 1 else sympy.factorial2(count)
        case ["binom", count, chosen]:
            return sympy.binomial(count, chosen)
        case ["add", *terms]:
            return _add(terms)
        case ["negate", operand]:
            return -operand
        case ["product", *factors]:
            return _product(factors)
        case ["divide", above, below]:
            return above / below
        case ["transpose", operand]:
            return operand.T if operand.is_Matrix else operand
        case ["adjoint", operand]:
            return sympy.Adjoint(operand) if operand.is_Matrix else sympy.conjugate(operand)
        case ["conj", operand]:
            return sympy.Transpose(sympy.Adjoint(operand)) if operand.is_Matrix else sympy.conjugate(operand)
        case ["det", operand]:
            return sympy.Determinant(operand) if operand.is_Matrix else operand
        case [name, operand] if name in _FUNCTIONS:
            return operand.applyfunc(_FUNCTIONS[name]) if operand.is_Matrix else _FUNCTIONS[name](operand)
        case ["pi"]:
            return sympy.pi
        case ["imaginary"]:
            return sympy.I
        case ["power", base, halves]:
            return base ** sympy.Rational(halves, 2)
        case ["trbar", operand]:
            return sympy.Trace(operand) / operand.rows if operand.is_Matrix else operand
        case ["trace", operand]:
            return sympy.Trace(operand) if operand.is_Matrix else operand
        case _:
            raise ValueError(f"SymPy has no form for `{tree[-1]}`")


def _has_no_fall(first: Any, last: Any) -> bool:
    """Whether `last` is at least `first - 1` for all positive whole numbers."""
    terms = last - first + 1
    shifted = terms.xreplace({name: 1 + sympy.Dummy(nonnegative=True) for name in terms.free_symbols})
    return bool(shifted.is_nonnegative)


def _column(size: Any, entry: Callable[[Any], Any]) -> Any:
    row, col = sympy.symbols("row col", cls=sympy.Dummy)
    return sympy.FunctionMatrix(size, 1, sympy.Lambda((row, col), entry(row)))


def _unit(at: Any, size: Any) -> Any:
    return _column(size, lambda row: sympy.KroneckerDelta(row + 1, at))


def _entry(matrix: Any, subscripts: list[Any]) -> Any:
    """SymPy counts from 0."""
    if len(subscripts) == 1:
        subscripts = [subscripts[0], 1] if matrix.cols == 1 else [1, subscripts[0]]
    match subscripts:
        case [None, col]:
            return matrix * _unit(col, matrix.cols)
        case [row, None]:
            return _unit(row, matrix.rows).T * matrix
        case [row, col] if matrix == _UNSIZED:
            return sympy.KroneckerDelta(row, col)
        case _:
            return matrix[subscripts[0] - 1, subscripts[1] - 1]


def _blocks(rows: list[list[Any]]) -> Any:
    """A `0` or an `I` takes its size from its row and its column."""

    def side(blocks: Any, axis: int) -> Any:
        sized = (block for block in blocks if block != 0 and not block.has(_UNSIZED))
        return next((block.shape[axis] if block.is_Matrix else 1 for block in sized), None)

    def fitted(block: Any, height: Any, width: Any) -> Any:
        if block == 0:
            return sympy.ZeroMatrix(height or 1, width or 1)
        return _sized(block, height) if block.is_Matrix else sympy.ImmutableMatrix([[block]])

    heights, widths = [side(row, 0) for row in rows], [side(column, 1) for column in zip(*rows, strict=True)]
    for i, row in enumerate(rows):
        for j in (j for j, block in enumerate(row) if block.has(_UNSIZED)):
            heights[i] = widths[j] = heights[i] or widths[j]
    return sympy.BlockMatrix(
        [[fitted(block, heights[i], widths[j]) for j, block in enumerate(row)] for i, row in enumerate(rows)]
    )


def _add(terms: list[Any]) -> Any:
    if not any(term.is_Matrix for term in terms):
        return sympy.Add(*terms)
    size = next((term.rows for term in terms if not term.has(_UNSIZED)), _UNSIZED.rows)
    return sympy.MatAdd(*(_sized(term, size) for term in terms))


def _product(factors: list[Any]) -> Any:
    """A run of matrices that closes up to 1 by 1 is a scalar, which SymPy writes as its trace."""
    scalars, word = [factor for factor in factors if not factor.is_Matrix], None
    for factor in (factor for factor in factors if factor.is_Matrix):
        word = factor if word is None else _sized(word, factor.rows) * _sized(factor, word.cols)
        if word.shape == (1, 1):
            scalars.append(sympy.Trace(word))
            word = None
    return sympy.Mul(*scalars) if word is None else sympy.Mul(*scalars) * word
