"""Streaming the scenes that a head learned from, each stretch with a head that never saw it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched

import numpy as np

from skelrec.base.arrays import Times
from skelrec.base.parallel import Progress
from skelrec.fitting.learning import Learned
from skelrec.fitting.scenes import MarkedScene
from skelrec.model.model import Model
from skelrec.model.sample import windows_of
from skelrec.motion.clipset import ClipSet
from skelrec.motion.marks import Mark
from skelrec.streaming.decoder import EVERY_TURN, Decoder, Rules
from skelrec.streaming.events import Event
from skelrec.streaming.history import History
from skelrec.streaming.intake import TICK_S
from skelrec.streaming.matching import Match, match_events

_STREAMED_S = 180.0  # in all; more would only make `fit` slow
_TICKS_A_BATCH = 64


def held_out_matches(
    base: Model, actions: ClipSet, learned: Learned, progress: Progress
) -> list[Match]:
    """Return the events of the scenes beside their marks, for the classes that could be tested."""
    names, labels = actions.class_names, actions.require_labels()
    tested = {names[label] for label in labels[learned.held_out.tested]}
    tested.difference_update(learned.info.background)
    rules, matches = Rules(learned.info, learned.info.threshold), []
    scenes = [scene for scene in learned.scenes if len(scene.actions)] if tested else []
    # Of long data, the beginnings of some scenes are streamed, up to the end of an action.
    chosen = scenes[:: len(scenes) // 40 + 1]
    for done, scene in enumerate(chosen, 1):
        first_s, last_s = scene.clip.time_s[[0, -1]]
        ends_s = np.sort(scene.spans_s[:, 1])
        # A scene that is spliced from few clips repeats them, and each is to count once.
        enough = np.arange(1, len(ends_s) + 1) >= len(set(scene.actions.tolist()))
        enough |= ends_s >= first_s + _STREAMED_S / len(chosen)
        if enough[:-1].any() or last_s - first_s > 2 * _STREAMED_S / len(chosen):
            last_s = ends_s[enough.argmax()]
        marks = [
            Mark(start_s, end_s, names[labels[action]])
            for action, (start_s, end_s) in zip(scene.actions, scene.spans_s.tolist(), strict=True)
            if start_s < last_s
        ]
        marks = _without_breaks(marks, learned.info.ongoing, rules.settings.tracing_s)
        ticks_s = np.arange(first_s + TICK_S, last_s + 2 * TICK_S, TICK_S)
        matches += match_events(list(_events(base, learned, rules, scene, ticks_s)), marks)
        progress(done, len(chosen), "streaming held-out actions")
    return [match for match in matches if match.label in tested]


def _without_breaks(marks: list[Mark], ongoing: tuple[str, ...], break_s: float) -> list[Mark]:
    """Join the pieces of an ongoing action, since a stream rightly gives them as one event."""
    joined = marks[:1]
    for mark in marks[1:]:
        last = joined[-1]
        if mark.label == last.label in ongoing and mark.start_s - last.end_s < break_s:
            joined[-1] = replace(last, end_s=mark.end_s)
        else:
            joined.append(mark)
    return joined


def _events(
    base: Model, learned: Learned, rules: Rules, scene: MarkedScene, ticks_s: Times
) -> Iterator[Event]:
    decoder, last = Decoder(0, rules, float(scene.clip.time_s[0])), len(ticks_s) - 1
    joints, time_s = scene.clip.joints[:, 0], scene.clip.time_s
    history, edges = (
        History(0, joints, 0, rules.settings.still),
        np.r_[0, time_s.searchsorted(ticks_s)],
    )
    for ticks in map(list, batched(range(len(ticks_s)), _TICKS_A_BATCH)):
        due = [rules.due(tick, passed=EVERY_TURN if tick == last else 1) for tick in ticks]
        counts = list(map(len, due))
        length_s = rules.plan.lengths_s[[index for lengths in due for index in lengths]]
        start_s = ticks_s[ticks].repeat(counts) - length_s
        windows = windows_of(scene.clip, start_s, length_s, base.info.frames)
        duration_s = length_s.astype(np.float32)
        embeddings = base.embed(windows, duration_s)
        folds = learned.folds[scene.nearest(start_s + length_s / 2)]
        scores = np.zeros((len(embeddings), len(rules.names)), np.float32)
        for fold, head in learned.fold_heads.items():
            own = folds == fold
            scores[own] = head.window_scores(embeddings[own], duration_s[own])
        for tick, lengths, rows in zip(
            ticks, due, np.split(scores, np.cumsum(counts)), strict=False
        ):
            if len(time_s[frames := slice(edges[tick], edges[tick + 1])]):
                history.add(joints[frames], time_s[frames])
            decoder.observe(ticks_s[tick], lengths, rows, history.rested_s)
            yield from decoder.events(ticks_s[tick], final=tick == last)
