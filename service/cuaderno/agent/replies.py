"""What a writer is told once its notes are saved: what won't last, and what they may outdate."""

import logging
from collections.abc import Callable, Collection, Sequence

from cuaderno.agent import tasks
from cuaderno.agent.lines import lines as lines_of
from cuaderno.agent.lines import within
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import Texts, tagged
from cuaderno.core.labels import Labels
from cuaderno.learnings import bookmarks, keys
from cuaderno.learnings.consolidation import Plan
from cuaderno.notebook.entries import LASTING, Key, Notebook, changed
from cuaderno.types import Consolidation, Learning, LeftOut

log = logging.getLogger(__name__)

TOKENS = 600
"""The most that the learnings in a reply take."""
_LEARNINGS, _OBJECTIONS, _ENTRY_CHARS = 8, 6, 70


def to_a_write(
    parts: Parts,
    texts: Texts,
    labels: Labels | None,
    thread_id: str,
    before: Notebook,
    after: Notebook,
    seen: Collection[str] | None = None,
    budget: int = TOKENS,
) -> str:
    """The reply to `write_notes`, about its new entries.

    `seen` has the short ids of the learnings not to list; by default, all that the thread was shown.
    """
    entries = changed(before, after)
    saved = f"{texts.saved} {texts.unplaced}" if any(e.section == "other" for e in entries) else texts.saved
    is_routine = all(each.section in ("goal", "status") and "#" not in each.text for each in entries)
    gone = {e.key for e in before.entries if e.section in LASTING} - {e.key for e in after.entries}
    if labels is None or (is_routine and not gone):
        return saved

    def advise() -> list[str]:
        bookmark = parts.database.directly(lambda connection: bookmarks.load(connection, thread_id))
        if is_routine and not bookmark:
            return []
        task = tasks.just_written(parts, labels, thread_id, "", after, entries)
        plan = parts.learnings.consolidator.check(tasks.since(parts, task, after, bookmark))
        left_out, dropped = plan.left_out, _dropped(plan, gone)
        # What the notebook holds, or has just rewritten, is no news to its writer.
        own = {plan.revision.ancestor(each) for each in after.entries} | {each.id for each in dropped}
        own |= {id for each in plan.batch.candidates for id in each.named} if bookmark else set()
        room = budget // 2 if dropped else budget
        nearest = _unless_it_fails(
            lambda: [_nearest(parts, texts, thread_id, plan.batch.new, seen, room, own)], texts
        )
        shown, text = within(dropped[:_LEARNINGS], room)
        parts.learnings.mark_shown(thread_id, [each.id for each in shown])
        still_held = tagged("learnings", texts.dropped, text) if shown else ""
        return [_objections(texts, left_out), *nearest, still_held]

    return "\n".join(filter(None, [saved, *_unless_it_fails(advise, texts)]))


def to_a_call(parts: Parts, texts: Texts, thread_id: str, kept: Learning, report: Consolidation) -> str:
    """The reply to `remember`."""
    ended = [each for each in (*report.replaced, *report.withdrawn) if each.id != kept.id]
    lines = [f"{'Remembered' if kept.live else 'No longer held'}:", *lines_of(kept)]
    lines += ["No longer held:", *(line for each in ended for line in lines_of(each))] if ended else []
    drafts = [kept] if kept.live and kept.kind != "episode" and kept.evidence else []
    drafts = [] if report.left_out else drafts  # Its mark has named the one that it outdates.
    nearest = _unless_it_fails(lambda: [_nearest(parts, texts, thread_id, drafts, None, TOKENS)], texts)
    return "\n".join(filter(None, [*lines, _objections(texts, report.left_out), *nearest]))


def _dropped(plan: Plan, gone: Collection[Key]) -> list[Learning]:
    """The learnings of entries that this write took out, if the person may have just taken them back."""
    named = {id for each in plan.batch.candidates for id in each.named}
    return [known for entry, known in plan.revision.in_doubt() if entry.key in gone and known.id not in named]


def _unless_it_fails(advise: Callable[[], list[str]], texts: Texts) -> list[str]:
    try:
        return advise()
    except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the notes are saved.
        log.warning("The notes were saved, but not held against the learnings: %s.", type(error).__name__)
        return [texts.unchecked]


def _objections(texts: Texts, left_out: Sequence[LeftOut]) -> str:
    lines = []
    for each in left_out:
        reason, bracket, detail = each.reason.partition(" (")
        if advice := texts.advice.get(reason):
            entry = " ".join(each.text.split())
            entry = entry if len(entry) <= _ENTRY_CHARS else f"{entry[:_ENTRY_CHARS]}…"
            lines.append(f"- {entry} → {advice}{bracket + detail if '#' in detail else ''}")
    more = [f"- … (+{len(lines) - _OBJECTIONS})"] if len(lines) > _OBJECTIONS else []
    return "\n".join([texts.wont_last, *lines[:_OBJECTIONS], *more]) if lines else ""


def _nearest(
    parts: Parts,
    texts: Texts,
    thread_id: str,
    drafts: Sequence[Learning],
    seen: Collection[str] | None,
    budget: int,
    own: Collection[str | None] = (),
) -> str:
    if not drafts:
        return ""
    seen = {id[: keys.SHORT_ID] for id in parts.learnings.shown(thread_id)} if seen is None else seen
    seen = {*seen, *(id[: keys.SHORT_ID] for id in own if id)}
    shown, text = within(parts.learnings.consolidator.nearest(drafts, seen)[:_LEARNINGS], budget)
    parts.learnings.mark_shown(thread_id, [each.id for each in shown])
    return tagged("learnings", texts.nearest, text) if shown else ""
