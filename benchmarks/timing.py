"""What the benchmarks share: side-by-side timing, peak memory, the hardware line and tables."""

import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

SKELREC = Path(sys.executable).with_name("skelrec")
_LIBRARIES = ("numpy", "onnxruntime", "onnxruntime-gpu", "torch")
# A child's peak starts at its parent's size, so a bare interpreter launches the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Usage:
    """What a command took; `peak_mb` is that of its largest process."""

    seconds: float
    cpu_seconds: float
    peak_mb: float


def side_by_side(
    jobs: Mapping[str, Callable[[], object]],
    rounds: int = 7,
    seconds_per_turn: float = 0.1,
    clock: Callable[[], float] = time.perf_counter,
    warm_up: bool = True,
) -> dict[str, float]:
    """Return each job's median seconds a call. Jobs take turns, so that drift hits all alike.

    On a busy machine, pass `time.process_time` as the clock.
    """
    if warm_up:
        for job in jobs.values():
            job()
    turns: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            calls, elapsed, start = 0, 0.0, clock()
            while not calls or elapsed < seconds_per_turn:
                job()
                calls, elapsed = calls + 1, clock() - start
            turns[name].append(elapsed / calls)
    return {name: statistics.median(times) for name, times in turns.items()}


def run_child(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Usage:
    """Run a command with `env` added and its output discarded; raise if it fails."""
    launched = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
    )
    if launched.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{launched.stderr}")
    seconds, cpu_seconds, peak = map(float, launched.stdout.split())
    return Usage(seconds, cpu_seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def hardware() -> str:
    """Return one line naming the CPU, its vector instructions and the libraries' versions."""
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    flags = set(facts.get("flags", "").split())
    features = [flag for flag in ("avx2", "avx512f", "avx_vnni", "avx512_vnni") if flag in flags]
    installed = {package.name: package.version for package in metadata.distributions()}
    parts = [
        facts.get("model name", platform.processor() or platform.machine()),
        f"{os.cpu_count()} cores",
        *features,
        f"Python {platform.python_version()}",
        *(f"{name} {installed[name]}" for name in _LIBRARIES if name in installed),
    ]
    return ", ".join(parts)


def duration(seconds: float) -> str:
    """Return three significant digits, in seconds or milliseconds."""
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1e3, "ms")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:#.3g} {unit}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print an aligned Markdown table."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |", flush=True)
