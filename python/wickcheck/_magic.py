"""The `%%wick` cell magic of IPython and Jupyter."""

from __future__ import annotations

import sys
from typing import Any

from ._results import Results
from ._setting import Setting

notebook = Setting()
"""The setting of `%%wick` cells that name no other."""


def load_ipython_extension(shell: Any) -> None:
    """Register `%%wick`. IPython calls this on `%load_ext wickcheck`."""

    def wick(line: str, cell: str) -> Results | None:
        """Judge the cell as `.wick` text. Its declarations last: in `wickcheck.notebook`, or in the Setting named."""
        setting = shell.user_ns.get(line.strip()) if line.strip() else notebook
        if not isinstance(setting, Setting):
            raise TypeError(f"`{line.strip()}` after %%wick must name a wickcheck.Setting")
        return setting.check(cell) or None

    shell.register_magic_function(wick, magic_kind="cell")


def register_if_in_ipython() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        load_ipython_extension(shell)
