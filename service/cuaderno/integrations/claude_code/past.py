"""Bringing in what came before the hooks: past conversations, or another scope's learnings."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cuaderno.api.scope import Scope
from cuaderno.core.errors import InvalidInput
from cuaderno.integrations.claude_code import handover, state, transcript
from cuaderno.integrations.claude_code.installation import Repository
from cuaderno.types import Learning, Standing

_SHARED_THREAD = "claude-code"
"""Where 0.1.0 stored every conversation. What it has is not recorded twice, nor a redaction undone."""


@dataclass
class ImportedConversations:
    conversations: int = 0
    """Those that had something new."""
    messages: int = 0
    unchanged: int = 0
    """Conversations that were there already, that the hooks are recording, or in which nothing was said."""
    unreadable: list[str] = field(default_factory=list)
    """Each a file, and why."""


def import_conversations(
    scope: Scope,
    project: Path,
    *,
    dry_run: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> ImportedConversations:
    """Record the conversations that Claude Code has kept of the repository that has the folder `project`.

    Each gets the thread that the hooks would have given it, with its dates and with secrets masked, and is
    indexed. A second call adds only what is new. `progress` is told the files done, and their total.
    """
    report = ImportedConversations()
    files = _transcripts(Repository.of(project), report)
    followed = {each.id for each in state.Session.all() if each.labels == scope.labels}
    threads = {file: scope.thread(state.THREAD_PREFIX + file.stem) for file in files}

    # A fork's file repeats its parent's messages, so what any thread has is left out of all.
    seen = set[str]()
    for file, thread in threads.items():
        for batch in transcript.batches(_rows(file, report)):
            new = [] if file.stem in followed else transcript.unknown(thread, batch)
            new = transcript.unknown(scope.thread(_SHARED_THREAD), new)
            seen |= {row.id for row in batch} - {row.id for row in new}

    for done, (file, thread) in enumerate(threads.items(), 1):
        count = 0
        for batch in transcript.batches(_rows(file, report)):
            new = list({row.id: row for row in batch if row.id not in seen}.values())
            seen.update(row.id for row in new)
            count += len(new)
            if not dry_run:
                transcript.record(thread, new, lambda row: row.author == scope.role)
        if count and not dry_run and not handover.is_unfinished(thread.notes(), ended=True):
            thread.finish()
        report.conversations += bool(count)
        report.unchanged += not count
        report.messages += count
        progress(done, len(files))
    return report


def copy_learnings(source: Scope, target: Scope, *, dry_run: bool = False) -> int:
    """Copy each current learning with its date, on a person's word only if it was. Returns how many."""
    if source.labels == target.labels:
        raise InvalidInput("That is this repository's own scope.")
    learnings = sorted((each for each in source.learnings() if each.status == "current"), key=lambda e: e.at)
    for learning in [] if dry_run else learnings:
        writer = target if learning.stated_at or learning.kind == "preference" else target.as_agent()
        verdicts: Sequence[Standing | Learning] = learning.standings or [learning]
        for number, each in enumerate(verdicts):
            writer.remember(
                each.text,
                kind=learning.kind,
                subject=learning.subject,
                topic=each.topic,
                verdict=each.verdict,
                at=learning.at,
                request_id=f"copy {learning.id} {number} {learning.at.isoformat()}",
            )
    return len(learnings)


def _rows(file: Path, report: ImportedConversations) -> Iterator[transcript.TranscriptMessage]:
    try:
        yield from transcript.read(file)
    except OSError as error:
        if (problem := f"{file}: {error.strerror}") not in report.unreadable:
            report.unreadable.append(problem)


def _transcripts(repository: Repository, report: ImportedConversations) -> list[Path]:
    """The repository's transcript files, oldest first.

    Their folders' names can't tell `a/b` from `a-b`, so each file says where it began.
    """

    @cache
    def belongs(folder: Path) -> bool:
        if folder.is_dir():
            return Repository.of(folder).root == repository.root
        # A subfolder or a worktree inside the repository may have gone since.
        return repository.root in folder.parents and belongs(folder.parent)

    found = []
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    for file in projects.glob("*/*.jsonl"):
        try:
            began = next(_beginnings(file), None)
            if began and belongs(Path(began[1])):
                found.append((began[0], file.stat().st_mtime, file))
        except OSError as error:
            report.unreadable.append(f"{file}: {error.strerror}")
    return [file for *_, file in sorted(found)]


def _beginnings(file: Path) -> Iterator[tuple[str, str]]:
    """The time and the working folder of each line that has them."""
    for _, entry in transcript.entries(file):
        if isinstance(entry.get("cwd"), str):
            yield str(entry.get("timestamp")), entry["cwd"]
