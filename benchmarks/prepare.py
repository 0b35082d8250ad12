"""Time `skelrec prepare` on a zip of generated NTU-sized files, and extrapolate to NTU-120."""

import argparse
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from skelrec.base.parallel import core_count
from skelrec.motion.clipset import ClipSet
from skelrec.synthetic import ACTIONS, synthetic_motion
from timing import duration, hardware, print_table, run_child

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from writers import skeleton_lines

NTU_120 = 114_480
FRAMES = (50, 120)  # evenly spread, so 85 a clip on average
_DISTINCT = 60


def clip_text(action: int) -> str:
    """Return a file; as in NTU, the last eleven of sixty actions have two people."""
    frames = int(np.interp(action * 7 % _DISTINCT, (0, _DISTINCT - 1), FRAMES))
    motion = synthetic_motion(list(ACTIONS)[action % len(ACTIONS)], action)
    one = np.resize(np.concatenate([motion, motion[::-1]]), (frames, 25, 3))
    joints = np.stack([one, one[::-1] + np.float32([1.5, 0, 0])], axis=1)
    return "\r\n".join(skeleton_lines(joints[:, : 2 if action >= 49 else 1]))


def write_zip(path: Path, count: int) -> None:
    texts = [clip_text(action) for action in range(_DISTINCT)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for index in range(count):
            session, action = divmod(index, _DISTINCT)
            setup, performer = divmod(session // 3, 40)
            name = f"S{setup + 1:03}C{session % 3 + 1:03}P{performer + 1:03}R001A{action + 1:03}"
            archive.writestr(f"nturgb+d_skeletons/{name}.skeleton", texts[action])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5_000)
    count = parser.parse_args().files
    print(hardware(), end="\n\n")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "ntu.zip"), Path(folder, "set.npz")
        for files in (count // 10, count):
            write_zip(source, files)
            used = run_child([sys.executable, "-m", "skelrec_cli", "prepare", source, "-o", output])
            if len(ClipSet.load(output)) != files:
                raise RuntimeError("clips were lost")
            rows.append(
                [files, used.seconds, used.cpu_seconds, used.peak_mb, output.stat().st_size / 1e6]
            )
    small, large = np.array(rows)
    # A line through both sizes keeps the cost of starting out of the slope.
    whole = large + (large - small) * (NTU_120 - large[0]) / (large[0] - small[0])
    print_table(
        ["files", f"time on {core_count()} cores", "CPU", "peak MB", "set MB"],
        [
            [
                f"{files:,.0f}{note}",
                duration(seconds),
                duration(cpu),
                f"{peak:,.0f}",
                f"{size:,.0f}",
            ]
            for note, (files, seconds, cpu, peak, size) in (
                ("", small),
                ("", large),
                (", extrapolated", whole),
            )
        ],
    )


if __name__ == "__main__":
    main()
