import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from skelrec_pretrain.overrides import overridden, parse_assignments
from skelrec_pretrain.presets import PRETRAINING

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[em]*/README.md")]


def test_the_quick_start_runs(tmp_path):
    section = (ROOT / "README.md").read_text(encoding="utf-8").split("## Quick start")[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = []
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", section, re.DOTALL):
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0
        assert all(line.startswith("note: ") for line in done.stderr.splitlines())
        printed.append(done.stdout)
    assert re.search(r"wave\.skeleton +hello", printed[0])
    assert printed[1].startswith("high arm wave")
    assert (tmp_path / "trained.onnx").is_file()


@pytest.mark.parametrize(("paper", "method"), [(1, "asymmetric"), (2, "topomask")])
def test_every_documented_ablation_is_a_setting_of_its_own(paper, method):
    page = (ROOT / "docs" / "reproducing.md").read_text(encoding="utf-8")
    section = page.split(f"## Paper {paper}'s tables")[1].split("\n## ")[0]
    full = PRETRAINING[method, "paper"]
    rows = [
        overridden(full, parse_assignments(flags.split()[1::2]))
        for flags in re.findall(r"`(--set [^`]*)`", section)
    ]
    assert len(rows) >= 8 and len({full, *rows}) == len(rows) + 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
