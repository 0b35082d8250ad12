import ast
import subprocess
import sys
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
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


# From the ground up. A folder or module imports only those before it.
LEVELS = {
    "skelrec": """errors base layouts motion readers synthetic model streaming counting samples
        data_folders datasets descriptions embeddings recognizer model_data fitting pages evaluation
        """,
    "pretrain/skelrec_pretrain": """config overrides presets importers augment encoders training
        methods runs probing pretraining plots""",
}


@cache
def modules():
    """Return every module's imports, also those inside functions or only for type checking."""
    found = {}
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            parts = path.relative_to((ROOT / package).parent).with_suffix("").parts
            imports = found.setdefault(".".join(parts).removesuffix(".__init__"), set())
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import):
                    imports |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom):
                    imports |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {
        module: {name if name in found else name.rpartition(".")[0] or name for name in imports}
        for module, imports in found.items()
    }


def imports_of(package):
    own = [names for module, names in modules().items() if top(module) == Path(package).name]
    return {top(name) for names in own for name in names}


def top(module):
    return module.partition(".")[0]


def test_no_module_imports_itself_by_any_path():
    TopologicalSorter(modules()).prepare()


@pytest.mark.parametrize("package", LEVELS)
def test_each_level_imports_only_those_below_it(package):
    levels, name = LEVELS[package].split(), Path(package).name

    def level(module):
        return levels.index(module.split(".")[1]) if "." in module else len(levels)

    upwards = [
        (module, imported)
        for module, imports in modules().items()
        for imported in imports
        if top(module) == top(imported) == name and level(imported) > level(module)
    ]
    assert not upwards


def test_no_folder_has_many_more_than_a_dozen_modules():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("[!_]*.py")]
    assert not [one for one in Counter(path.parent for path in paths).items() if one[1] > 14]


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
