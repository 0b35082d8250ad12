"""What `export --int8` costs in top-1, for every probe of the given runs.

    skelrec prepare UTD_MHAD_FOLDER -o utd.npz
    skelrec pretrain utd.npz --method asymmetric -o runs/utd
    skelrec probe runs/utd
    python benchmarks/int8_accuracy.py runs/utd

Each probe is calibrated on its training clips and measured on its test clips.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from skelrec_export import export
from skelrec_pretrain.runs.run import Run
from timing import hardware, print_table


def measured(run: Path, probe: str | None, scratch: Path) -> list[object]:
    result = export(run, scratch / "model.onnx", probe=probe, int8=True)
    cost, about = result.int8_cost, result.info.training
    assert cost is not None
    exact, small = cost.float32, cost.int8
    if exact.top1 is None or small.top1 is None:
        raise SystemExit(f"{run}: its data has no classes")
    return [
        f"{about['encoder']}, {about['preset']}, {about['pretraining_epochs']} epochs",
        probe or "none",
        f"{exact.top1:.2f} / {small.top1:.2f}",
        f"{exact.top1 - small.top1:.2f}",
        f"{exact.right_label:.2f} / {small.right_label:.2f}",
        cost.float_layers,
        f"{cost.changed} of {cost.clips}",
        f"{cost.embedding_error:.2%}",
        f"{exact.bytes / 1e6:.1f} / {small.bytes / 1e6:.1f}",
        f"{exact.ms_per_clip:.2f} / {small.ms_per_clip:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", nargs="+", type=Path, help="folders that `pretrain` wrote")
    runs = parser.parse_args().runs
    print(f"{hardware()}\nEach pair is float32 / INT8.\n")
    with TemporaryDirectory() as scratch:
        rows = [
            measured(run, probe, Path(scratch))
            for run in runs
            for probe in [*Run.load(run).probe_names()] or [None]
        ]
    header = ["Encoder", "Probe", "Top-1", "Points lost", "Right label", "Float layers", "Changed"]
    print_table([*header, "Embedding error", "MB", "ms"], rows)


if __name__ == "__main__":
    main()
