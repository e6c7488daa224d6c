"""What a noisy tenant brings: a large export, and models that hang for its texts alone."""

import hashlib
import threading
from datetime import UTC, datetime, timedelta

from langchain_core.embeddings import Embeddings

from cuaderno.transfer import records
from cuaderno.transfer.learnings import from_learning
from cuaderno.types import Evidence, Learning

HANG = "hangs"


def write_export(file, labels, texts):
    """Facts from long ago, one for each text."""
    start = datetime(2020, 1, 1, tzinfo=UTC)
    header = records.HeaderRecord(
        format="cuaderno", version=records.VERSION, scope=[*labels], exported_at=start
    )
    with file.open("wb") as target:
        target.write(records.encode(header))
        for number, text in enumerate(texts):
            at = start + timedelta(minutes=number)
            said = Evidence(text, at)
            fact = Learning(
                hashlib.sha256(text.encode()).hexdigest()[:12], "fact", text, at, labels, evidence=(said,)
            )
            target.write(records.encode(from_learning(fact)))
        target.write(records.encode(records.EndRecord(records=len(texts))))
    return file


class Hanging(Embeddings):
    """Embeds as `model` does, but holds any text with the word `HANG` until it is `released`."""

    def __init__(self, model, seconds=120):
        self._model, self._seconds = model, seconds
        self.released, self.held = threading.Event(), []

    def hold(self, text):
        if HANG in text:
            self.held.append(text)
            self.released.wait(self._seconds)

    def embed_documents(self, texts):
        self.hold(" ".join(texts))
        return self._model.embed_documents(texts)

    def embed_query(self, text):
        self.hold(text)
        return self._model.embed_query(text)
