"""The fields of the JSON format, as attributes."""

from __future__ import annotations

import copyreg
import html
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias, TypeVar

from . import _native

Value: TypeAlias = str | list[str] | list[list[str]]
_Record = TypeVar("_Record", "Witness", "MonteCarlo", "Result", "Diagnostic")


@dataclass(frozen=True)
class Witness:
    """Where a statement is false. Each entry is exact text, such as `1/2`."""

    at: dict[str, Value]
    lhs: Value
    rhs: Value


@dataclass(frozen=True)
class MonteCarlo:
    """An estimate from the formula as written. For a vector or matrix, the single numbers describe one entry."""

    status: Literal["agrees", "inconclusive", "contradicts"] | None
    samples: int
    estimate: float | None
    std_error: float | None
    exact: float | None
    z: float | None
    at: dict[str, float]
    reason: str | None
    entries: dict[str, list[list[float]]] | None
    of: str | None = None
    imaginary: dict[str, Any] | None = None
    """The imaginary parts of `estimate`, `std_error`, `exact` and `entries`, unless the value is real."""


@dataclass(frozen=True)
class _Shown:
    """What a copy of a result keeps of the engine's outcome: the ways in which it shows itself."""

    _text: str
    _typeset: tuple[str, str] | None

    def text(self) -> str:
        return self._text

    def typeset(self) -> tuple[str, str] | None:
        return self._typeset


def _reduce(outcome: _native.Outcome) -> tuple[Any, ...]:
    return _Shown, (outcome.text(), outcome.typeset())


copyreg.pickle(_native.Outcome, _reduce)


@dataclass(frozen=True, repr=False)
class Result:
    """A judged statement. A field that does not apply is None."""

    file: str
    line: int
    label: str | None
    kind: Literal["claim", "refute", "derive", "test"]
    verdict: Literal["proved", "refuted", "undecided", "derived", "tested"]
    ok: bool
    value: str | None
    latex: str | None
    condition: str | None
    reason: str | None
    reading: str
    difference: str | None
    coefficients: list[dict[str, str | bool]] | None
    hint: str | None
    step: int | None
    witness: Witness | None
    monte_carlo: MonteCarlo | None
    _outcome: _native.Outcome | _Shown = field(compare=False)
    links: list[dict[str, int | str | None]] | None = None
    notes: list[str] | None = None
    source: str | None = None
    recursion: list[str] | None = None
    branches: list[dict[str, str]] | None = None
    correction: dict[str, int | str] | None = None

    def __repr__(self) -> str:
        return self._outcome.text().rstrip()

    def _repr_html_(self) -> str:
        text, mathml = self._outcome.typeset() or (repr(self), "")
        return f'<div><pre>{html.escape(text.rstrip())}</pre><div style="margin: .4em 0 1em 2em">{mathml}</div></div>'


class Results(list[Result]):
    """A list of results that shows itself as a report."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or "[]"

    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self)


@dataclass(frozen=True)
class Diagnostic:
    """The place and cause of one error in the input."""

    file: str
    line: int
    column: int
    message: str
    hint: str | None


class WickError(Exception):
    """The base of this package's exceptions."""


class InputError(WickError, ValueError):
    """The input is wrong. The message shows the source with the place marked."""

    errors: list[Diagnostic]
    results: Results
    """The statements that could be read, judged all the same."""


class UndecidedError(WickError):
    """No closed form was found."""

    result: Result
    """It holds the reason, and a Monte Carlo estimate if there is one."""


def _record(kind: type[_Record], data: dict[str, Any]) -> _Record:
    values: dict[str, Any] = {each.name: data.get(each.name) for each in fields(kind)}
    return kind(**values)


def _result(data: dict[str, Any], outcome: _native.Outcome) -> Result:
    witness = _record(Witness, data["witness"]) if "witness" in data else None
    check = _record(MonteCarlo, data["monte_carlo"]) if "monte_carlo" in data else None
    return _record(Result, data | {"witness": witness, "monte_carlo": check, "_outcome": outcome})


def unpack(report: dict[str, Any], outcomes: list[_native.Outcome], marked: list[str]) -> Results:
    """The results of a JSON report. Its errors are raised."""
    results = Results(map(_result, report["results"], outcomes))
    if marked:
        error = InputError("\n".join(marked).removeprefix("error: "))
        error.errors = [_record(Diagnostic, data) for data in report["errors"]]
        error.results = results
        raise error
    return results
