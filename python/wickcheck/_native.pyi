from collections.abc import Sequence
from os import PathLike
from typing import TypeAlias, final

VERSION: str

_Answer: TypeAlias = tuple[Setting, str, list[Outcome], list[str]]
_Number: TypeAlias = float | Sequence[float] | Sequence[Sequence[float]] | Sequence[Sequence[tuple[float, float]]]
_Rows: TypeAlias = list[list[float]]

def wick(arguments: Sequence[str]) -> int: ...

@final
class Options:
    def __new__(
        cls,
        *,
        monte_carlo: bool = True,
        samples: int | None = None,
        seed: int = 0,
        jobs: int | None = None,
        timeout: float | None = None,
        memory: int | None = None,
    ) -> Options: ...

@final
class Setting:
    def __new__(cls, standard: bool, readings: Sequence[str] = ...) -> Setting: ...
    def names(self) -> list[str]: ...
    def text(self, text: str, options: Options) -> _Answer: ...
    def file(self, path: PathLike[str], options: Options) -> _Answer: ...
    def expression(self, text: str, options: Options) -> _Answer: ...
    def evaluate(
        self,
        expression: str,
        needed: Sequence[str],
        arrays: Sequence[tuple[str, _Number]],
        points: Sequence[Sequence[tuple[str, _Number]]],
        options: Options,
    ) -> list[tuple[_Rows, _Rows | None] | None]: ...

@final
class Outcome:
    def text(self) -> str: ...
    def typeset(self) -> tuple[str, str] | None: ...
    def signature(self) -> str: ...
    def tree(self) -> str | None: ...
    def needed_names(self) -> set[str]: ...
