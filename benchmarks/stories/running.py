"""One story from start to end: play, grade, probe and score."""

from pathlib import Path

from benchmarks.stories import grading
from benchmarks.stories.conversation import Conversation
from benchmarks.stories.playing import Play
from benchmarks.stories.recording import Labels, Recording
from benchmarks.stories.scores import Scores
from benchmarks.stories.scoring import score
from benchmarks.stories.sources import Source, conversations
from benchmarks.stories.stories import STORIES, Story, load
from cuaderno import Cuaderno

OVER = "The task is over. There is nothing more to answer."


def replay(memory: Cuaderno, path: Path, stories: Path = STORIES) -> Scores:
    """The scores of one recording. For a judge's, open `memory` with `judge=Player()`."""
    recording = Recording.read(path)
    return run(memory, {story.id: story for story in load(stories)}[recording.story], recording)


def run(
    memory: Cuaderno,
    story: Story,
    recording: Recording,
    source: Source | None = None,
    record: Path | None = None,
) -> Scores:
    """Replay what `recording` holds, ask `source` for the rest, and save both in the folder `record`."""
    play, names = Play(memory, story), conversations(story)

    def done(conversation: str) -> None:
        if record:
            recording.save(record)
        if source:
            source.end(conversation, OVER)

    try:
        for at, name in enumerate(names[:-1]):
            if at == len(recording.tasks):
                recording.tasks.append([])
            play.next_task(recording.writer, Conversation(name, recording.tasks[at], play.texts, source))
            done(name)
        labels = _labels(play, recording, source)
        done(names[-1])
    except BaseException as error:
        for name in names if source else ():
            source.end(name, f"{OVER} The benchmark stopped early, with {type(error).__name__}.")
        raise
    return score(play, labels, [play.briefing(probe) for probe in story.probes])


def _labels(play: Play, recording: Recording, source: Source | None) -> Labels | None:
    if recording.writer == "plain":
        return grading.by_substring(play)
    if source and not set(play.texts.values()) <= recording.labels.keys():
        recording.labels |= grading.by_grader(play, source)
    return recording.labels if recording.labels or not play.learnings else None
