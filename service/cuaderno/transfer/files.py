"""Open an export's file, so that a failure leaves what was there and names its cause."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import fsync
from pathlib import Path
from typing import BinaryIO, cast

from cuaderno.core.errors import InvalidInput


@contextmanager
def reading(file: Path | None) -> Iterator[BinaryIO]:
    """None is standard input."""
    with _explained(f"read {file or 'standard input'}"):
        if file is None:
            yield sys.stdin.buffer
        else:
            with file.open("rb") as source:
                yield source


@contextmanager
def writing(file: Path | None) -> Iterator[BinaryIO]:
    """None is standard output. A file appears only once it is whole, and only its owner can read it."""
    with _explained(f"write {file or 'standard output'}"):
        if file is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif file.exists() and not file.is_file():  # A pipe or a device, which must not be replaced.
            with file.open("wb") as target:
                yield target
        else:
            file = file.resolve()
            with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".cuaderno-", delete=False) as draft:
                try:
                    yield cast(BinaryIO, draft)
                    draft.flush()
                    fsync(draft.fileno())
                    Path(draft.name).replace(file)
                finally:
                    Path(draft.name).unlink(missing_ok=True)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        raise
    except OSError as error:
        raise InvalidInput(f"Can't {action}: {error.strerror or error}.") from None
