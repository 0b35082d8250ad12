"""Choosing how much of an encoder can be 8-bit without making the model worse."""

from collections.abc import Callable

import onnx

from skelrec.base.parallel import Progress
from skelrec.errors import ModelError
from skelrec.model.info import ModelInfo
from skelrec.motion.clipset import ClipSet
from skelrec_export.examples import at_most
from skelrec_export.int8.cost import Answers, Int8Cost
from skelrec_export.int8.graph import layer_count, quantised
from skelrec_pretrain.encoders.embedder import Embedder

MAX_LOSS = 1.0  # in points of top-1, and of right labels
MAX_EMBEDDING_ERROR = 0.1  # the limit for an encoder without classes
_CALIBRATION_CLIPS = 128
_MEASURED_CLIPS = 5000
_FEW_CLIPS = 200  # a smaller test side can miss a loss, so training clips are checked too


def guarded_int8(
    exact: onnx.ModelProto,
    embedder: Embedder,
    info: ModelInfo,
    assembled: Callable[[onnx.ModelProto], bytes],
    sides: tuple[ClipSet, ClipSet],
    held_out: bool,
    progress: Progress,
) -> tuple[onnx.ModelProto, Int8Cost]:
    """Return the most quantised encoder that keeps the model's accuracy, or raise.

    The first layers go back to float32 first: later ones magnify their errors, and take more time.

    Args:
        assembled: returns the content of the model file that has a given encoder.
        sides: the training clips, which calibrate, and the test clips.
    """
    training, test = sides[0], at_most(sides[1], _MEASURED_CLIPS)
    checked = [test]
    if held_out and len(test) < _FEW_CLIPS:
        checked.append(at_most(training, _FEW_CLIPS))
    examples = at_most(training, _CALIBRATION_CLIPS).resampled(info.frames)
    before = assembled(exact)
    expected = [Answers.of(before, info, clips, progress) for clips in checked]

    layers, harms = layer_count(exact, embedder), []
    for first in sorted({0, layers // 4, layers // 2, 3 * layers // 4, max(0, layers - 1)}):
        progress(0, 1, "quantising")
        encoder = quantised(exact, embedder, *examples, first) if layers else exact
        after = assembled(encoder)
        found = [Answers.of(after, info, clips, progress) for clips in checked]
        if harm := next(filter(None, map(_harm, expected, found)), None):
            harms.append(harm)
            continue
        return encoder, Int8Cost(
            float32=expected[0].figures(before, test),
            int8=found[0].figures(after, test),
            clips=len(test),
            held_out=held_out,
            embedding_error=found[0].embedding_error(expected[0]),
            changed=found[0].changed_from(expected[0]),
            float_layers=first,
        )
    raise ModelError(
        f"INT8 {harms[0]}, and keeping most layers in float32 is no cure; nothing was "
        "written. Export without --int8, or train for longer"
    )


def _harm(exact: Answers, found: Answers) -> str | None:
    """Say how the answers are worse, if they are past the limit."""
    pairs = {
        "top-1": (exact.top1, found.top1),
        "right labels": (exact.right_label, found.right_label),
    }
    for name, (before, after) in pairs.items():
        if before is not None and after is not None and round(before - after, 6) > MAX_LOSS:
            return f"takes {name} from {before:.1f}% to {after:.1f}%"
    if exact.best is None and not (error := found.embedding_error(exact)) <= MAX_EMBEDDING_ERROR:
        return f"moves an embedding by {error:.0%}"
    return None
