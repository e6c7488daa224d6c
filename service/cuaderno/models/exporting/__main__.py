"""The exporter's process. It takes a kind, a name and a purpose, and prints what went wrong."""

import gc
import os
import signal
import sys
from contextlib import redirect_stdout
from typing import cast

from cuaderno.core.errors import ModelError
from cuaderno.models.exporting.job import export
from cuaderno.models.local import UNLOADABLE
from cuaderno.models.runtime import Kind

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a second traceback.
gc.disable()  # Importing torch is most of the work, and makes no garbage.
kind, name, purpose = sys.argv[1:]
try:
    with redirect_stdout(sys.stderr):
        export(cast(Kind, kind), name, purpose)
except Exception as error:  # noqa: BLE001 - the caller reports it.
    os.write(sys.stdout.fileno(), str(error).encode(errors="replace"))
    os._exit(UNLOADABLE if isinstance(error, ModelError) else 1)
os._exit(0)  # Unloading torch would keep the caller waiting.
