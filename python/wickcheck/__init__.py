"""Proves, refutes and derives identities for expectations of Gaussian random matrices.

>>> import wickcheck
>>> print(wickcheck.derive("E[x' B x]"))
tr(B)
>>> [result.verdict for result in wickcheck.check("claim E[tr(Q)] = n N")]
['proved']
"""

from . import _magic, _native
from ._closed_form import ClosedForm
from ._magic import load_ipython_extension, notebook
from ._results import Diagnostic, InputError, MonteCarlo, Result, Results, UndecidedError, WickError, Witness
from ._setting import Setting, check, derive

__version__ = _native.VERSION
__all__ = [
    "ClosedForm",
    "Diagnostic",
    "InputError",
    "MonteCarlo",
    "Result",
    "Results",
    "Setting",
    "UndecidedError",
    "WickError",
    "Witness",
    "check",
    "derive",
    "load_ipython_extension",
    "notebook",
]

_magic.register_if_in_ipython()
