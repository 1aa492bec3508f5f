"""The `wick` command, run by the engine that this package has already."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler only sets a flag, at which the command would never look.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.wick(["wick", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
