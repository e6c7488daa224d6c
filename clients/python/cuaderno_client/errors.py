# Written by clients/python/generate.py from the service's source. Don't edit it.
"""Every error that Cuaderno raises on purpose. Each message names the cause and what to do."""


class CuadernoError(Exception):
    """The base of all of Cuaderno's errors."""


class InvalidInput(CuadernoError, ValueError):
    """An argument is malformed or over a limit. Nothing was changed."""


class Forbidden(CuadernoError):
    """The scope's role does not allow this, or the thread is another scope's."""


class NotFound(CuadernoError, LookupError):
    """There is no such thread or learning in this scope."""


class Conflict(CuadernoError):
    """Somebody else changed the item first, or the thread is not in a state that allows this."""


class ThreadBusy(CuadernoError):
    """Somebody else runs the thread."""


class LeaseLost(ThreadBusy):
    """The thread was taken over or deleted during the run, which can save nothing more."""


class Cancelled(CuadernoError):
    """The run was cancelled, and stopped after its last saved step."""


class CompactionError(CuadernoError):
    """The context limit leaves the agent no room to make progress."""


class UnreadableState(CuadernoError):
    """A checkpoint holds a class that this process may not or can't rebuild."""


class DatabaseError(CuadernoError):
    """Postgres refused the work, or is not set up for Cuaderno."""


class DatabaseUnavailable(DatabaseError):
    """Postgres can't be reached. Trying again later may succeed."""


class DatabaseBusy(DatabaseUnavailable):
    """Other work held a lock for too long, such as an import into this scope. Try again later."""


class ModelError(CuadernoError):
    """A local model can't be loaded, or is not the one that made the stored vectors."""
