"""Play stories through the middleware, and score what is remembered, retired and briefed.

    python -m benchmarks.stories --model PROVIDER:NAME --record DIR
    python -m benchmarks.stories --relay DIR --record DIR    an LLM elsewhere answers, through relay.py
    python -m benchmarks.stories --replay DIR                with --model or --relay, it asks for the rest
    python -m benchmarks.stories --notebooks plain           the stories' own notebooks, and no model

The stories are model-written and model-labelled. The model that plays a story also grades it.
"""

import argparse
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from langchain.chat_models import init_chat_model

from benchmarks.stories.conversation import Player
from benchmarks.stories.recording import Recording
from benchmarks.stories.running import run
from benchmarks.stories.scores import Scores, table
from benchmarks.stories.sources import Model, Relay, Source, Unanswered
from benchmarks.stories.stories import STORIES, Story, load
from cuaderno.core.settings import read_settings
from cuaderno.testing import throwaway_memory


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source, writer = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    source.add_argument("--model", metavar="PROVIDER:NAME")
    source.add_argument("--relay", type=Path, metavar="DIR")
    writer.add_argument("--writer", choices=["agent", "judge"], help="by default as recorded, or else agent")
    writer.add_argument("--notebooks", choices=["plain", "marked"], dest="writer")
    parser.add_argument("--replay", type=Path, metavar="DIR")
    parser.add_argument("--record", type=Path, metavar="DIR")
    parser.add_argument("--stories", type=Path, default=STORIES, metavar="FILE")
    parser.add_argument("--only", type=lambda ids: ids.split(","), metavar="ID,ID")
    parser.add_argument("--jobs", type=int, help="how many stories run at once; by default all")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each miss")
    return parser


def _plan(options: argparse.Namespace) -> list[tuple[Story, Recording]]:
    """The stories to play, each with what is recorded of it."""
    stories, plan = load(options.stories), []
    can_start = options.model or options.relay or options.writer in ("plain", "marked")
    if not can_start and not options.replay:
        raise ValueError("give --model, --relay, --replay or --notebooks")
    if unknown := set(options.only or ()) - {story.id for story in stories}:
        raise ValueError(f"there is no story {unknown.pop()}")
    for story in stories:
        if options.only and story.id not in options.only:
            continue
        name = f"{story.id}.json"
        is_recorded = options.replay and (options.replay / name).exists()
        recording = Recording(story.id, options.writer or "agent")
        if is_recorded:
            recording = Recording.read(options.replay / name)
        if options.writer not in (None, recording.writer):
            raise ValueError(f"the writer of {options.replay / name} is {recording.writer}")
        kept = options.record and options.record / name
        if kept and kept.exists() and not (is_recorded and kept.samefile(options.replay / name)):
            raise ValueError(f"{kept} exists: continue it with --replay {options.record}, or delete it")
        if (can_start or is_recorded) and (recording.writer != "marked" or story.tasks[0].marked):
            plan.append((story, recording))
        elif options.only:
            raise ValueError(f"{story.id} has no {'marked notebooks' if can_start else 'recording'}")
    if len({recording.writer for _, recording in plan}) != 1:
        raise ValueError("the stories have different writers" if plan else "there is nothing to play")
    return plan


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    source: Source | None = None
    try:
        plan = _plan(options)
        if options.model:
            source = Model(init_chat_model(options.model))
        elif options.relay:
            source = Relay(options.relay, (story for story, _ in plan))
    except (OSError, ValueError) as error:
        parser.error(str(error))
    writer, scored = plan[0][1].writer, []
    if options.relay:  # Whoever answers may take minutes.
        os.environ.setdefault("CUADERNO_JUDGE_SECONDS", "3600")
    judge = Player() if writer == "judge" else None
    with (
        throwaway_memory(embedder=read_settings().embedder, judge=judge) as memory,
        ThreadPoolExecutor(options.jobs or len(plan)) as pool,
    ):
        runs = {
            story.id: pool.submit(run, memory, story, kept, source, options.record) for story, kept in plan
        }
        for id, future in runs.items():
            future.add_done_callback(lambda done, id=id: done.cancelled() or _announce(id, done.exception()))
        try:
            scored = [future.result() for future in runs.values() if not future.exception()]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            if isinstance(source, Relay):
                source.stop.set()
    print(f"{len(scored)} of {len(plan)} stories, notebooks: {writer}\n")
    print(table(sum(scored, Scores()), options.verbose))
    return int(len(scored) < len(plan))


def _announce(story: str, error: BaseException | None) -> None:
    if error and not isinstance(error, Unanswered):
        traceback.print_exception(error)
    print(f"{story}: {f'not scored. {error}' if error else 'scored'}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
