"""The `twinrun` command of an installed package."""

import os
import signal
import sys
from typing import NoReturn

from ._native import COMMAND


def main() -> NoReturn:
    # Python ignores it, and a program inherits that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])


if __name__ == "__main__":
    main()
