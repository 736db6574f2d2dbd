"""The `carom` command."""

import signal
import sys

from carom import _native


def main() -> None:
    """Runs the command with this process's arguments, and exits with its status."""
    # The command has its own way with Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["carom", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
