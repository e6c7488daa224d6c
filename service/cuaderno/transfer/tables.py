"""Which column holds each field of the parts of a thread. When a table changes, this changes with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from psycopg.types.json import Jsonb

from cuaderno.database.pool import Connection
from cuaderno.transfer import records
from cuaderno.transfer.records import Part
from cuaderno.upstream.tables import CHECKPOINTS, VALUES, WRITES


@dataclass(frozen=True)
class Table:
    name: str
    kind: type[Part]
    order: str
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The column of each field that isn't named like it."""
    on_conflict: str = ""
    lists_as_json: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, str]:
        return {
            name: self.renamed.get(name, name)
            for name, field in self.kind.model_fields.items()
            if name != "type" and not field.exclude
        }

    @property
    def query(self) -> str:
        columns = ", ".join(f'{column} AS "{name}"' for name, column in self.columns.items())
        return f"SELECT {columns} FROM {self.name} WHERE thread_id = %s ORDER BY {self.order}"

    def insert(self, connection: Connection, parts: Sequence[Part]) -> None:
        columns = self.columns
        places = ", ".join(["%s"] * len(columns))
        connection.cursor().executemany(
            f"INSERT INTO {self.name} ({', '.join(columns.values())}) VALUES ({places}) {self.on_conflict}",
            ([self._parameter(part, name) for name in columns] for part in parts),
        )

    def _parameter(self, part: Part, name: str) -> object:
        value = getattr(part, name)
        if name in self.lists_as_json:
            return Jsonb([dict(each) for each in value])
        return Jsonb(value) if isinstance(value, dict) else value


_DATED = {"at": "created_at"}
_INPUT = {"input_digest": "digest", **_DATED}
_SAVED = {"namespace": "checkpoint_ns", "encoding": "type", "value": "blob"}

TABLES = {
    table.kind: table
    for table in (
        Table("cuaderno.messages", records.Message, "number"),
        Table(
            "cuaderno.transcript", records.TranscriptEntry, "position", {"message_number": "number", **_DATED}
        ),
        Table("cuaderno.person_words", records.PersonInput, "created_at, digest", _DATED),
        Table("cuaderno.inbox", records.NotebookEdit, "number", _DATED),
        Table(
            "cuaderno.requests",
            records.Request,
            "number",
            {"interrupts": "answers", "interrupts_answered": "taken", **_INPUT},
        ),
        Table("cuaderno.queue", records.QueuedInput, "number", _INPUT),
        Table("cuaderno.annotations", records.Annotation, "created_at, id", _DATED),
        Table("cuaderno.timeline", records.TimelineEvent, "number", _DATED),
        Table(
            "cuaderno.shown", records.Shown, "learning", {"learning_id": "learning"}, "ON CONFLICT DO NOTHING"
        ),
        Table("cuaderno.briefings", records.Briefing, "position", lists_as_json=("learnings", "left_out")),
        Table("cuaderno.bookmarks", records.Bookmark, "at", lists_as_json=("entries",)),
        Table(
            CHECKPOINTS,
            records.Checkpoint,
            "checkpoint_ns, checkpoint_id",
            {"namespace": "checkpoint_ns", "id": "checkpoint_id", "parent_id": "parent_checkpoint_id"},
        ),
        Table(VALUES, records.ChannelValue, "checkpoint_ns, channel, version", _SAVED),
        Table(
            WRITES,
            records.TaskWrite,
            "checkpoint_ns, checkpoint_id, task_id, idx",
            {"index": "idx", **_SAVED},
        ),
    )
}
