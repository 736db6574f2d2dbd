"""What Carom raises. The messages are those of the command."""


class Error(Exception):
    """The base of Carom's exceptions."""

    __module__ = "carom"


class InputError(Error, ValueError):
    """A file, a value or an argument is wrong. The command exits with 2 for these."""

    __module__ = "carom"


class RunError(Error, RuntimeError):
    """The input was good, but the work couldn't be done: a full disk, say. The command exits with 1 for these."""

    __module__ = "carom"


class SceneWarning(UserWarning):
    """Something about a scene is odd, though it can be run."""

    __module__ = "carom"
