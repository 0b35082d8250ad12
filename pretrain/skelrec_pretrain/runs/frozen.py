"""A run, or one of its probes, as one frozen module with its head: what `export` starts from."""

from dataclasses import dataclass

import numpy as np

from skelrec.base.files import PathLike
from skelrec.errors import OnError, UsageError, raise_error
from skelrec.fitting.solver import Linear
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.runs.data import DataSource
from skelrec_pretrain.runs.run import Run
from skelrec_pretrain.runs.storage import opened_record, opened_tensors


@dataclass(frozen=True, eq=False)
class Frozen:
    """An encoder that has finished learning, with what is known about its classes and data.

    Attributes:
        embedder: in evaluation mode, on the CPU; it knows its `layout`, `people` and `frames`.
        linear: the probe's weight (embedding, classes) and bias; None for no probe, or a k-NN one.
        data: what the probe learned from, or else what the run did.
        trained_on, tested_on: the probe's clips, as indices into the data.
    """

    run: Run
    embedder: Embedder
    epoch: int
    data: DataSource
    probe: str | None = None
    protocol: str | None = None
    linear: Linear | None = None
    class_names: tuple[str, ...] = ()
    trained_on: tuple[int, ...] = ()
    tested_on: tuple[int, ...] = ()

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
        if self.probe is None:
            return clips.side(self.data.split, "train"), clips.side(self.data.split, "test")
        changed = max(self.trained_on + self.tested_on) >= len(clips)
        if changed or clips.class_names != self.class_names:
            raise UsageError(f"{clips.source} has changed since the probe; run `probe` again")
        return clips.select(np.array(self.trained_on)), clips.select(np.array(self.tested_on))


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
            trained_on, tested_on = (tuple(saved[side].tolist()) for side in ("train", "test"))
        return Frozen(
            run=run,
            embedder=embedder.eval(),
            epoch=record["epoch"],
            data=DataSource.from_dict(record["data"]),
            probe=probe,
            protocol=record["protocol"],
            linear=linear,
            class_names=tuple(record["class_names"]),
            trained_on=trained_on,
            tested_on=tested_on,
        )
