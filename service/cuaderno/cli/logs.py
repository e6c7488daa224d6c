"""One JSON object a line on standard error, for commands that run as services."""

import json
import logging
import traceback
from datetime import UTC, datetime


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Other libraries put requests' contents among their arguments, so only their templates are logged.
        ours = record.name.startswith(("cuaderno", "uvicorn"))
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": record.getMessage() if ours else str(record.msg)[:200],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            frames = traceback.extract_tb(record.exc_info[2])
            line |= {
                "error": type(record.exc_info[1]).__name__,
                "where": [f"{f.filename}:{f.lineno}" for f in frames],
            }
        return json.dumps(line)


def log_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    logging.getLogger("cuaderno").handlers.clear()
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
