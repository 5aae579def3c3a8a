"""The errors that reach a user as a message, never as a traceback."""


class BenchRunError(Exception):
    """Its text says where, what, and what to do."""


class UsageError(BenchRunError):
    """The command cannot start as given. Exit code 2."""


class CellError(BenchRunError):
    """Fails the cells that it touches; the run goes on."""


class NotAvailableError(BenchRunError):
    """A program or key is missing on this machine, so its cells are n/a."""


class UnaskableError(NotAvailableError, CellError):
    """No such question can be made from this repo, so its cells are n/a."""
