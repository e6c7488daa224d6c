"""The transcript of an agent that is no graph."""

import uuid
from collections.abc import Sequence
from datetime import datetime

from cuaderno.core.errors import InvalidInput
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import responses, rows, transcript, words
from cuaderno.threads.address import Address
from cuaderno.threads.numbering import Packed
from cuaderno.upstream.serde import Serde


def record(
    database: Database,
    serde: Serde,
    address: Address,
    given: Sequence[object],
    at: datetime | None = None,
) -> None:
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InvalidInput(f"record takes a list of messages, not {type(given).__name__}.")
    checked = transcript.checked_messages(list(map(responses.as_message, given)))
    messages = [m.model_copy(update={"id": m.id or str(uuid.uuid4())}) for m in checked]

    def add(connection: Connection, row: rows.Row | None) -> None:
        rows.claim(connection, row, address)
        known = transcript.length(connection, address.id)
        # A retry is not the person saying it again, which would outrank what has been said since.
        again = set(transcript.among(connection, address.id, [str(m.id) for m in messages]))
        new = [
            m
            for m in messages
            if m.type == "human"
            if m.id not in again or not words.include(connection, address.id, [str(m.text)])
        ]
        rewritten = transcript.rewritten(
            connection, serde, address.id, [Packed(serde, messages, listed=True)]
        )
        if rewritten and words.include(connection, address.id, [old for old, _ in rewritten]):
            address.actor.require_person("rewrite what a person said")
            words.follow(connection, address.id, rewritten)
        transcript.store(connection, serde, address.id, messages)
        spoken, role = words.spoken({"messages": messages}), address.actor.role
        if at:
            transcript.date(connection, address.id, [str(m.id) for m in messages], at, anew=role == "person")
            words.record_past(connection, address.id, spoken if role == "person" else [], at)
        else:
            words.record(connection, address.id, words.spoken({"messages": new}), role)
        rows.touch(connection, address.id, reopen=transcript.length(connection, address.id) > known)

    if messages:
        rows.locked(database, address.id, add, "record")
