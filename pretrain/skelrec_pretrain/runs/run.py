"""A run's folder.

config.json           the resolved settings, the data and its split, the network's size
checkpoint.pt         all that `--resume` needs, from the last finished epoch
encoders/epoch_N.pt   the query encoders of earlier epochs
metrics.jsonl         the loss terms, an epoch a line
probes/NAME/          each probe's result, weights and test predictions
plots/
.lock                 held by the process that is training
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from skelrec.base.files import PathLike, atomic_write
from skelrec.errors import DataError, UsageError
from skelrec.layouts import Layout
from skelrec_pretrain.config import CONFIGS, Config, Method, Preset
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.overrides import overridden
from skelrec_pretrain.runs.cost import Cost
from skelrec_pretrain.runs.data import DataSource
from skelrec_pretrain.runs.storage import opened_record, opened_tensors, write_record, write_tensors
from skelrec_pretrain.training.loop import EpochResult

_LOCK = ".lock"


def require_unused(folder: Path) -> None:
    if folder.is_file() or any(path.name != _LOCK for path in folder.glob("*")):
        raise DataError(f"{folder}: already exists; pass --resume to go on, or choose another name")


@dataclass(frozen=True)
class Run:
    """What was trained, how, and on what.

    Attributes:
        clip_count, clip_digest: the number of training clips, and a digest of their joints.
        base: the `name` and `training` of the model that the encoder started from, if any.
    """

    folder: Path
    method: Method
    preset: Preset
    config: Config
    layout: Layout
    people: int
    data: DataSource
    clip_count: int
    clip_digest: str
    cost: Cost
    base: dict[str, Any] | None = None

    @property
    def checkpoint_path(self) -> Path:
        return self.folder / "checkpoint.pt"

    @classmethod
    def load(cls, folder: PathLike) -> "Run":
        path = Path(folder) / "config.json"
        if not path.is_file():
            raise DataError(f"{folder}: not a run: it has no config.json")
        with opened_record(path) as record:
            return cls(
                folder=Path(folder),
                method=record["method"],
                preset=record["preset"],
                config=overridden(CONFIGS[record["method"]](), record["config"]),
                layout=Layout.from_dict(record["layout"], str(path)),
                people=int(record["people"]),
                data=DataSource.from_dict(record["data"]),
                clip_count=record["clip_count"],
                clip_digest=record["clip_digest"],
                cost=Cost(**record["cost"]),
                base=record.get("base"),
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from training here. The system frees the lock if this one dies."""
        lock = FileLock(self.folder / _LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise DataError(f"{self.folder}: another `pretrain` is training this run") from None
        except OSError as error:
            raise DataError(f"{self.folder}: cannot write: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def keeps(self, epoch: int) -> bool:
        """Whether this epoch's encoders get a file of their own."""
        return epoch % self.config.keep_every == 0 or epoch == self.config.epochs

    def has_results(self) -> bool:
        """Whether the folder holds anything that training from the start would replace."""
        metrics = self.folder / "metrics.jsonl"
        trained = set(self.folder.glob("encoders/epoch_*.pt")) - {self._encoder_path(0)}
        return bool(trained or (metrics.exists() and metrics.stat().st_size))

    def save(self) -> None:
        record = {
            "method": self.method,
            "preset": self.preset,
            "base": self.base,
            "data": self.data.to_dict(),
            "clip_count": self.clip_count,
            "clip_digest": self.clip_digest,
            "people": self.people,
            "cost": asdict(self.cost),
            "config": asdict(self.config),
            "layout": self.layout.to_dict(),
        }
        write_record(self.folder / "config.json", record)

    def save_epoch(
        self, trainer: dict[str, Any], encoders: dict[str, Any], history: list[EpochResult]
    ) -> None:
        """Write the state after the last epoch of `history`; the checkpoint goes last."""
        epoch, rows = len(history), [asdict(result) for result in history]
        kept = {"epoch": epoch, "encoders": encoders}
        if self.keeps(epoch):
            write_tensors(self._encoder_path(epoch), kept)
        with atomic_write(self.folder / "metrics.jsonl") as partial:
            partial.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        write_tensors(self.checkpoint_path, {**kept, "trainer": trainer, "history": rows})

    def history(self) -> list[EpochResult]:
        with opened_tensors(self.checkpoint_path) as checkpoint:
            return [EpochResult(**row) for row in checkpoint["history"]]

    def embedder(self, epoch: int | None = None, hidden_size: int = 0) -> tuple[Embedder, int]:
        """Return the pretrained embedder of an epoch, by default the latest, and that epoch."""
        path = self.checkpoint_path if epoch is None else self._encoder_path(epoch)
        if epoch is not None and not path.is_file():
            kept = sorted(self.folder.glob("encoders/epoch_*.pt"))
            known = ", ".join(file.stem.removeprefix("epoch_").lstrip("0") or "0" for file in kept)
            raise UsageError(f"{self.folder} kept no encoder of epoch {epoch}; it has {known}")
        embedder = Embedder(self.config, self.layout, self.people, hidden_size)
        with opened_tensors(path) as saved:
            embedder.encoders.load_state_dict(saved["encoders"])
            return embedder.eval(), saved["epoch"]

    def encoder_digest(self, epoch: int | None = None) -> str:
        return self.embedder(epoch)[0].encoder_digest()

    def probe_folder(self, name: str) -> Path:
        if not name or name.startswith(".") or "/" in name or "\\" in name:
            raise UsageError(f"a probe's name is a plain folder name, not {name!r}")
        return self.folder / "probes" / name

    def probe_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob("probes/*/probe.json"))

    def _encoder_path(self, epoch: int) -> Path:
        return self.folder / "encoders" / f"epoch_{epoch:04d}.pt"
