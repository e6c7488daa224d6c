"""A span and a timing for each operation that matters. Neither ever holds users' text."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace
from prometheus_client import Histogram

_tracer = trace.get_tracer("cuaderno")
_SECONDS = Histogram(
    "cuaderno_operation_seconds",
    "Time taken by recalls, consolidations, workers' runs and HTTP requests.",
    ["operation", "outcome"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600),
)


@contextmanager
def observed(operation: str, thread_id: str | None = None) -> Iterator[trace.Span]:
    """Record the block as a span named `cuaderno.OPERATION`, and its time in the histogram."""
    attributes = {"cuaderno.thread_id": thread_id} if thread_id else {}
    began, outcome = time.monotonic(), "error"
    # An exception's message may quote a user, so only its type is recorded.
    with _tracer.start_as_current_span(
        f"cuaderno.{operation}", attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            yield span
            outcome = "ok"
        except Exception as error:
            span.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise
        finally:
            _SECONDS.labels(operation, outcome).observe(time.monotonic() - began)
