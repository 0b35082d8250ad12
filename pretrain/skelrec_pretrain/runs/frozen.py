"""A run, or one of its probes, as one frozen module with its head: what `export` starts from."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

from skelrec.base.files import PathLike
from skelrec.errors import OnError, UsageError, raise_error
from skelrec.fitting.solver import Linear
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.runs.data import DataSource
from skelrec_pretrain.runs.run import Run
from skelrec_pretrain.runs.storage import opened_record, opened_tensors


@dataclass(frozen=True)
class ProbedClips:
    """What a probe recorded of its clips: the training ones first, then the test ones.

    Attributes:
        indices: where each was in the data.
        fingerprints, labels: each one's digest and class; empty in a probe of 0.1.0.
        set_size: how many clips the data had, if the probe used them all.
    """

    indices: list[int]
    training_count: int
    fingerprints: list[str]
    labels: list[int]
    test_names: list[str]
    set_size: int | None

    def found_in(self, clips: ClipSet) -> list[int] | None:
        """Return where each is now, or None if some cannot be found."""
        labels = clips.require_labels().tolist()
        places: dict[tuple[str, int], deque[int]] = defaultdict(deque)
        for index, key in enumerate(zip(clips.fingerprints(), labels, strict=True)):
            places[key].append(index)
        keys = zip(self.fingerprints, self.labels, strict=True)
        found = [places[key].popleft() for key in keys if places[key]]
        if len(found) == len(self.indices):
            return found

        # Without digests, or with the joints stored in another way, nothing may have moved.
        if max(self.indices) >= len(clips) or self.set_size not in (None, len(clips)):
            return None
        names = dict.fromkeys(clips.names[index] for index in self.indices[self.training_count :])
        relabelled = self.labels and self.labels != [labels[index] for index in self.indices]
        return self.indices if list(names) == self.test_names and not relabelled else None


@dataclass(frozen=True, eq=False)
class Frozen:
    """An encoder that has finished learning, with what is known about its classes and data.

    Attributes:
        embedder: in evaluation mode, on the CPU; it knows its `layout`, `people` and `frames`.
        linear: the probe's weight (embedding, classes) and bias; None for no probe, or a k-NN one.
        data: what the probe learned from, or else what the run did.
        newer_epoch: the run's epoch, if it has trained on since it was probed.
    """

    run: Run
    embedder: Embedder
    epoch: int
    data: DataSource
    probe: str | None = None
    protocol: str | None = None
    linear: Linear | None = None
    class_names: tuple[str, ...] = ()
    clips: ProbedClips | None = None
    newer_epoch: int | None = None

    def sides(
        self, clips: ClipSet | None = None, on_error: OnError = raise_error
    ) -> tuple[ClipSet, ClipSet]:
        """Return the training and test clips on the run's layout; pass `clips` if never saved.

        With no probe and no split, both sides are the whole set.
        """
        layout, people = self.run.layout, self.run.people
        if clips is None:
            clips = self.data.load(layout, people, on_error)
        clips = clips.mapped(layout, people)
        if self.clips is None:
            return clips.side(self.data.split, "train"), clips.side(self.data.split, "test")
        clips = clips.annotated().cut()
        found = self.clips.found_in(clips) if clips.class_names == self.class_names else None
        if found is None:
            raise UsageError(f"{clips.source} has changed since the probe; run `probe` again")
        count = self.clips.training_count
        return clips.select(found[:count]), clips.select(found[count:])


def load_frozen(folder: PathLike, probe: str | None = None, epoch: int | None = None) -> Frozen:
    """Load the named probe of a run or, with none named, its pretrained encoder alone."""
    run = Run.load(folder)
    if probe is None:
        return Frozen(run, *run.embedder(epoch), run.data)
    if probe not in run.probe_names():
        known = ", ".join(run.probe_names()) or "none"
        raise UsageError(f"{folder} has no probe {probe!r}; it has {known}")
    place = run.probe_folder(probe)
    with opened_record(place / "probe.json") as record:
        embedder = Embedder(run.config, run.layout, run.people, record["config"]["hidden_size"])
        with opened_tensors(place / "weights.pt") as saved:
            embedder.load_state_dict(saved["embedder"])
            linear = (saved["weight"].numpy(), saved["bias"].numpy()) if "weight" in saved else None
            training, test = saved["train"].tolist(), saved["test"].tolist()
        return Frozen(
            run=run,
            embedder=embedder.eval(),
            epoch=record["epoch"],
            data=DataSource.from_dict(record["data"]),
            probe=probe,
            protocol=record["protocol"],
            linear=linear,
            class_names=tuple(record["class_names"]),
            clips=_probed_clips(record, training, test),
            newer_epoch=_newer_epoch(run, probe, record),
        )


def _probed_clips(record: dict[str, Any], training: list[int], test: list[int]) -> ProbedClips:
    def both_sides(key: str) -> list[Any]:
        return record[key]["train"] + record[key]["test"] if key in record else []

    return ProbedClips(
        indices=training + test,
        training_count=len(training),
        fingerprints=both_sides("fingerprints"),
        labels=both_sides("clip_labels"),
        test_names=list(record["predictions"]),
        set_size=len(training) + len(test) if record["labels"] == 1 else None,
    )


def _newer_epoch(run: Run, probe: str, record: dict[str, Any]) -> int | None:
    # A probe of an epoch that was asked for is not outdated. 0.1.0 said so only in the name.
    chosen = record.get("chosen_epoch", re.search(r"-epoch\d", probe))
    if chosen is not None or not run.checkpoint_path.exists():
        return None
    latest = len(run.history())
    return latest if latest != record["epoch"] else None
