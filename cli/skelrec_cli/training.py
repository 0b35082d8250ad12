"""The commands that train and study encoders: `pretrain`, `probe` and `plot`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    OutputOption,
    SplitOption,
    with_read_options,
)
from skelrec_cli.output import (
    Failures,
    needs_training_extra,
    print_json,
    print_line,
    print_table,
    progress_bar,
)

RunArgument = Annotated[Path, Argument(help="A folder that `pretrain` wrote.")]
EpochsOption = Annotated[int | None, Option(help="How many epochs to train.")]
SeedOption = Annotated[int | None, Option(help="The random seed. Default: 0.")]
EpochOption = Annotated[int | None, Option(help="Take this earlier epoch's encoder.")]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated."),
]


@with_read_options
def pretrain(
    data: Annotated[Path, Argument(help="A prepared set, or a folder of recordings.")],
    output: OutputOption,
    options: ReadOptions,
    method: Annotated[
        str | None, Option(help="asymmetric or topomask. Default with --from: asymmetric.")
    ] = None,
    base: Annotated[
        str | None,
        Option(
            "--from",
            metavar="MODEL",
            help="Start from this model's encoder; `shipped` is the one that suits the data.",
        ),
    ] = None,
    preset: Annotated[
        str | None, Option(help="paper or small. Default: small below 10,000 clips.")
    ] = None,
    epochs: EpochsOption = None,
    seed: SeedOption = None,
    assignments: SetOption = None,
    split: SplitOption = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Train an encoder without labels. `--epochs 0` saves the untrained one, as a control.

    Example: skelrec pretrain utd.npz --method topomask -o runs/utd
    """
    needs_training_extra()
    from skelrec_pretrain import pretraining
    from skelrec_pretrain.training import distributed

    failures = Failures()
    with progress_bar() as progress:
        run = pretraining.pretrain(
            data,
            method,
            output,
            preset=preset,
            base=base,
            settings=_settings(assignments, epochs, seed),
            split=split,
            options=options,
            resume=resume,
            device=device,
            on_error=failures,
            progress=progress if distributed.is_first_process() else lambda *_: None,
        )
    if distributed.is_first_process():
        history = run.history()
        summary = {
            "run": str(run.folder),
            "method": run.method,
            "preset": run.preset,
            "from": run.base["name"] if run.base else None,
            "clips": run.clip_count,
            "epochs": len(history),
            "loss": round(history[-1].loss, 4) if history else None,
            **asdict(run.cost),
        }
        if as_json:
            print_json(summary)
        else:
            print_table([], [_readable(*item) for item in summary.items() if item[1] is not None])
    failures.finish()


@with_read_options
def probe(
    run: RunArgument,
    options: ReadOptions,
    data: Annotated[
        Path | None, Argument(help="Labelled data. Default: the run's own; other data transfers.")
    ] = None,
    protocol: Annotated[str, Option(help="linear, knn or finetune.")] = "linear",
    labels: Annotated[float, Option(help="The share of training labels to use, up to 1.")] = 1.0,
    epoch: EpochOption = None,
    seeds: Annotated[
        int, Option(help="Train the classifier this many times, for a mean and spread.")
    ] = 1,
    hide: Annotated[
        list[str] | None,
        Option(help="Also test without a part, like left_arm or left_leg+right_leg; repeatable."),
    ] = None,
    name: Annotated[str | None, Option(help="The name to keep this probe under.")] = None,
    epochs: EpochsOption = None,
    seed: SeedOption = None,
    assignments: SetOption = None,
    split: SplitOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Evaluate a run's encoder on labelled data, and keep the classifier for `export`.

    Data with no split holds out a fifth of its subjects, or else of each class, for the test.

    Example: skelrec probe runs/utd --protocol finetune --labels 0.1 --seeds 5
    """
    needs_training_extra()
    from skelrec_pretrain import probing

    failures = Failures()
    with progress_bar() as progress:
        result = probing.probe(
            run,
            data,
            protocol=protocol,
            labels=labels,
            epoch=epoch,
            seeds=seeds,
            hide=hide or (),
            settings=_settings(assignments, epochs, seed),
            name=name,
            split=split,
            options=options,
            device=device,
            on_error=failures,
            progress=progress,
        )
    if as_json:
        print_json({**asdict(result), "top1": result.mean(), "spread": result.spread()})
    else:
        rows = [
            (part, f"{result.mean(part):.1f}" + (f" ± {result.spread(part):.1f}" * (seeds > 1)))
            for part in result.accuracies
        ]
        title = (
            f"probe {result.name}: the encoder of epoch {result.epoch}, trained on "
            f"{result.training_clips} clips and tested on {result.test_clips}"
        )
        print_table(["hidden", "top-1 %"], rows, title)
    failures.finish()


def plot(
    run: RunArgument,
    kinds: Annotated[
        list[str] | None, Argument(help="Any of loss, tsne and augmentations. Default: all.")
    ] = None,
    epoch: EpochOption = None,
    clip: Annotated[int, Option(help="The training clip to augment, counted from 0.")] = 0,
    device: DeviceOption = "auto",
) -> None:
    """Draw a run's loss curves, a t-SNE of its embeddings, and one clip under each augmentation.

    Example: skelrec plot runs/utd loss tsne
    """
    needs_training_extra("torch", "matplotlib")
    from skelrec_pretrain import plots

    failures = Failures()
    for path in plots.plot(run, kinds, epoch=epoch, clip=clip, device=device, on_error=failures):
        print_line(path)
    failures.finish()


def _settings(
    assignments: list[str] | None, epochs: int | None, seed: int | None
) -> dict[str, str]:
    from skelrec_pretrain.overrides import parse_assignments

    flags = {"epochs": epochs, "seed": seed}
    given = [f"{key}={value}" for key, value in flags.items() if value is not None]
    return parse_assignments([*(assignments or ()), *given])


def _readable(key: str, value: object) -> tuple[str, str]:
    label = "FLOPs a clip" if key == "flops" else key.replace("_", " ")
    return label, f"{value:,}" if isinstance(value, int) else str(value)
