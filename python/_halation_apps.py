"""Starts the program that a wheel's script is named for. It is no part of the package, whose import
would take longer than most commands."""

import os
import signal
import sys


def main() -> None:
    name = os.path.basename(sys.argv[0])
    program = os.path.join(os.path.dirname(__file__), "halation", "bin", name)
    if not os.path.exists(program):
        sys.exit(
            f"{name} was not built, for want of the image libraries. "
            "Run ./dev setup in Halation's checkout, and install it again."
        )
    # Python ignores these, and the program would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])
