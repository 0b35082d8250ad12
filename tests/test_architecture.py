import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = (
    "cli/skelrec_cli",
    "export/skelrec_export",
    "pretrain/skelrec_pretrain",
    "skelrec",
    "models/skelrec_models",
)
TRAINING_ONLY = {"torch", "scipy", "sklearn", "matplotlib", "onnxscript"}


def imports_of(package):
    found = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found.add(node.module)
    return {name.partition(".")[0] for name in found}


@pytest.mark.parametrize("package", PACKAGES[1:])
def test_imports_run_one_way(package):
    above = {Path(one).name for one in PACKAGES[: PACKAGES.index(package)]}
    assert not imports_of(package) & (above | {"typer", "rich"})


def test_the_runtime_names_no_training_library():
    assert "onnxruntime" in imports_of("skelrec")
    assert not imports_of("skelrec") & TRAINING_ONLY


def test_classifying_loads_neither_torch_nor_onnx_and_prints_nothing():
    script = (
        "import sys, skelrec; skelrec.Recognizer().classify(sys.argv[1]);"
        f"assert not sys.modules.keys() & {TRAINING_ONLY | {'onnx'}}"
    )
    command = [sys.executable, "-c", script, ROOT / "examples" / "wave.skeleton"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
