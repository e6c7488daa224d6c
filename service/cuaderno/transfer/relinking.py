"""Join the file's history to this database's, where either has moved on from what the other has."""

from dataclasses import replace

from cuaderno.core.labels import lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import items, queries
from cuaderno.learnings.history import Ledger
from cuaderno.store.index import Index
from cuaderno.transfer import learnings, records
from cuaderno.transfer.conversions import to_learning
from cuaderno.transfer.outcome import ADDED, DIFFERENT, Ruling
from cuaderno.transfer.staging import Staging
from cuaderno.types import Learning

_ENDED = Ruling("kept", "it has ended at the source since, and is now history here too")


def relink(connection: Connection, index: Index, staging: Staging) -> None:
    ends: dict[int, bool] = {}
    for batch in staging.batches(records.Learning):
        for line, record in batch.items():
            has_ended = record.status in ("replaced", "withdrawn") and staging.ruling(line) == DIFFERENT
            if has_ended and _ends_here_too(connection, index, staging, to_learning(record)):
                staging.keep_rulings({line: _ENDED})
            if record.successor is None or staging.ruling(line) != ADDED:
                continue
            learning = to_learning(record)
            if learning.status == "replaced" and _ends_forgotten(staging, line, ends):
                # As in `forget`, the versions that a forgotten learning replaced go with it.
                queries.delete(connection, learning.scope, [learning.id])
                items.remove(connection, index, learning.scope, [learning.id])
                staging.keep_rulings({line: learnings.FORGOTTEN})
            elif (mended := _mended(connection, staging, learning)) != learning:
                queries.save(connection, [mended], {learning.id: learning})
                items.mirror(connection, index, [mended], {})


def _ends_here_too(connection: Connection, index: Index, staging: Staging, ended: Learning) -> bool:
    """Retire the stored learning, unless somebody has backed or restored it here in the meantime."""
    [stored], heir = (
        queries.by_id(connection, [ended.scope], [ended.id]),
        _successor(connection, staging, ended),
    )
    last = ended.periods[-1] if ended.periods else None
    is_untouched = set(stored.evidence) <= set(ended.evidence) and len(stored.periods) <= len(ended.periods)
    if not stored.live or not is_untouched or not (last and last.until) or (ended.successor and not heir):
        return False
    ledger = Ledger(
        stored.scope, queries.related(connection, stored.scope, [], [stored.id, *([heir.id] if heir else [])])
    )
    ledger.retire(
        stored.id, heir.id if heir else None, ended.reason or "", last.until, last.ended_by or "agent"
    )
    queries.save(connection, ledger.changed(), ledger.before)
    items.mirror(connection, index, ledger.changed(), {})
    return True


def _ends_forgotten(staging: Staging, start: int, ends: dict[int, bool]) -> bool:
    """Whether the file's chain of replacements leads to a learning that was forgotten here.

    `ends` keeps the answer for each line on the way, so that a long history is walked once.
    """
    line: int | None = start
    walked = []
    while line is not None and line not in ends:
        walked.append(line)
        ruling, record = staging.ruling(line), staging.record(records.Learning, line)
        ends[line] = ruling == learnings.FORGOTTEN
        if ruling == ADDED and record.status == "replaced":
            line = staging.line_of(records.Learning.identity(scope=record.scope, id=record.successor))
    ends.update(dict.fromkeys(walked, line is not None and ends[line]))
    return ends[start]


def _mended(connection: Connection, staging: Staging, learning: Learning) -> Learning:
    """Only a current learning can dispute another. With none left to, the disputed one is current."""
    heir, seen = _successor(connection, staging, learning), {learning.id}
    if learning.status == "replaced":
        return replace(learning, successor=heir.id) if heir else learning
    while heir and heir.successor and heir.id not in seen:
        seen.add(heir.id)
        heir = _successor(connection, staging, heir)
    if heir and heir.status == "current":
        return replace(learning, successor=heir.id)
    return replace(learning, status="current", successor=None, reason=None)


def _successor(connection: Connection, staging: Staging, learning: Learning) -> Learning | None:
    """As it is stored, or else the stored learning that says the same."""
    labels, id = learning.scope, learning.successor or ""
    stored = queries.by_id(connection, lineage(labels), [id])
    if not stored and (line := staging.line_of(records.Learning.identity(scope=list(labels), id=id))):
        holders = learnings.holders_of(
            connection, labels, [to_learning(staging.record(records.Learning, line))]
        )
        stored = queries.by_id(connection, [labels], holders.values())
    return stored[0] if stored else None
