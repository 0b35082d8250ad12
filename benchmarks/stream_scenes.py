"""Long recordings with known events, and scoring a stream's events against them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import public_sets
from skelrec import Event, Recognizer
from skelrec.base.arrays import Floats, Times
from skelrec.fitting.augment import drift
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec.synthetic import synthetic_motion

FPS, LEAST_OVERLAP = 30, 0.3


class Action(NamedTuple):
    person: int
    labels: tuple[str, ...]
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Scene:
    joints: Floats  # (frames, people, joints, dims)
    time_s: Times
    layout: str
    actions: list[Action]


def utkinect(data: Path) -> tuple[ClipSet, list[Scene]]:
    """Return the labelled segments as a set, and each untrimmed recording."""
    recordings = public_sets.load(data, "UTKinect")
    with np.load(data / "utkinect.npz") as arrays:
        segments, names = arrays["segments"], arrays["class_names"].tolist()
    wholes = [recordings.clip(index) for index in range(len(recordings))]
    scenes = [Scene(whole.joints, whole.time_s, "kinect1", []) for whole in wholes]
    clips = []
    for index, first, end, label in segments:
        clips.append(Clip(wholes[index].joints[first:end], wholes[index].time_s[first:end]))
        scenes[index].actions.append(Action(0, (names[label],), *clips[-1].time_s[[0, -1]]))
    subjects = recordings.subjects[segments[:, 0]]
    numbers = [str(number) for number in range(len(clips))]
    labelled = ClipSet.from_clips(
        clips, recordings.layout, numbers, segments[:, 3], names, subjects
    )
    return labelled, scenes


def joined_utd(clips: ClipSet, seed: int = 0) -> list[Scene]:
    """Return scenes of two people, each doing the shared classes with pauses of 1 to 2.5 s."""
    rng, shared = np.random.default_rng(seed), public_sets.SHARED["UTD-MHAD"]
    classes, scenes = np.array(clips.class_names)[clips.require_labels()], []
    for pair in np.unique(clips.subjects).reshape(-1, 2):
        tracks, actions = [], []
        for person, subject in enumerate(pair):
            own = {
                name: list(
                    rng.permutation(np.flatnonzero((clips.subjects == subject) & (classes == name)))
                )
                for name in shared
            }
            order = []
            for _ in range(min(map(len, own.values()))):
                turns = [[name] for name in list(shared)[:4]] + [["stand to sit", "sit to stand"]]
                order += [name for turn in rng.permutation(len(turns)) for name in turns[turn]]
            track, spans = joined([clips.clip(own[name].pop()).joints[:, 0] for name in order], rng)
            tracks.append(track + np.float32([1.6 * person - 0.8, 0, 0]))
            actions += [
                Action(person, shared[name], *span) for name, span in zip(order, spans, strict=True)
            ]
        frames = max(map(len, tracks))
        padded = [np.pad(one, [(0, frames - len(one)), (0, 0), (0, 0)], "edge") for one in tracks]
        scenes.append(Scene(np.stack(padded, 1), np.arange(frames) / FPS, "kinect1", actions))
    return scenes


def joined(
    motions: Sequence[Floats], rng: np.random.Generator
) -> tuple[Floats, list[tuple[float, float]]]:
    """Return the motions in a row, easing from each to the next in a pause, and their times."""
    parts, spans, frames = [motions[0][:1]], [], 1
    for motion in motions:
        last = parts[-1][-1]
        motion = motion + (last.mean(axis=0) - motion[0].mean(axis=0)) * np.float32([1, 0, 1])
        share = np.linspace(0, 1, int(rng.uniform(1, 2.5) * FPS))[:, None, None]
        pause = last + (motion[0] - last) * share
        parts += [pause + rng.normal(0, 0.003, pause.shape), motion]
        frames += len(pause) + len(motion)
        spans.append(((frames - len(motion)) / FPS, frames / FPS))
    return np.concatenate(parts).astype(np.float32), spans


def idling(pose: Floats, layout: str, seconds: float, seed: int = 0) -> Scene:
    """Return a person who sways by some centimetres, seen with 1 cm of noise and rare glitches."""
    rng, frames = np.random.default_rng(seed), int(seconds * FPS)
    heights = (pose[:, 1:2] - pose[:, 1].min()) / np.ptp(pose[:, 1])
    sway = drift(rng, 1, frames, 3, int(seconds / 1.5))[0, :, None] * (0.03, 0.003, 0.03) * heights
    fidget = drift(rng, 1, frames, pose.size, int(seconds))[0].reshape(frames, *pose.shape) * 0.01
    noise = rng.normal(0, 0.01, fidget.shape) * np.where(
        rng.random((frames, len(pose), 1)) < 0.003, 10, 1
    )
    joints = (pose + sway + fidget + noise).astype(np.float32)
    return Scene(joints[:, None], np.arange(frames) / FPS, layout, [])


def crowd(people: int, seconds: float) -> Scene:
    """Return synthetic people, 2 m apart, who go from one action to the next without a rest."""
    names, frames = ("wave", "clap", "squat", "throw", "kick", "bend", "draw x"), int(seconds * FPS)
    motions = [synthetic_motion(name, seed) for seed in range(3) for name in names]
    loop = np.concatenate(motions)
    rng, tracks = np.random.default_rng(0), []
    for person in range(people):
        place = np.float32([2 * (person % 10), 0, 2 * (person // 10)])
        tracks.append(
            loop.take(np.arange(frames) + rng.integers(len(loop)), 0, mode="wrap") + place
        )
    return Scene(np.stack(tracks, 1), np.arange(frames) / FPS, "kinect2", [])


def streamed(recognizer: Recognizer, scene: Scene) -> Iterator[tuple[Event, float]]:
    """Push a scene frame by frame, and yield each event with the time at which it came."""
    stream = recognizer.stream(layout=scene.layout)
    for frame, time_s in zip(scene.joints, scene.time_s.tolist(), strict=True):
        yield from ((event, time_s) for event in stream.push(frame, time_s))
    yield from ((event, time_s) for event in stream.close())


@dataclass(frozen=True)
class Score:
    actions: int
    events: int
    delays_s: list[float]  # of the right events, from the action's end

    @property
    def f1(self) -> float:
        return 2 * len(self.delays_s) / (self.actions + self.events)


def scored(recognizer: Recognizer, scenes: Iterable[Scene], ignored: tuple[str, ...] = ()) -> Score:
    actions, events, delays_s = 0, 0, []
    for scene in scenes:
        alone = scene.joints.shape[1] == 1  # someone who leaves and returns gets a new number
        unmatched = [action for action in scene.actions if action.labels[0] not in ignored]
        actions += len(unmatched)
        for event, given_s in streamed(recognizer, scene):
            if event.label in ignored:
                continue
            event, events = replace(event, person=0) if alone else event, events + 1
            if hit := next((action for action in unmatched if _matches(event, action)), None):
                unmatched.remove(hit)
                delays_s.append(given_s - hit.end_s)
    return Score(actions, events, delays_s)


def _matches(event: Event, action: Action) -> bool:
    both = min(event.end_s, action.end_s) - max(event.start_s, action.start_s)
    either = max(event.end_s, action.end_s) - min(event.start_s, action.start_s)
    same = event.person == action.person and event.label in action.labels
    return same and both >= LEAST_OVERLAP * either
