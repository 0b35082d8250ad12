"""The commands of docs/walk-through.md, with a simulated camera and a real browser."""

import re
import shlex
import shutil

from selenium.webdriver import Keys

from cameras import EXAMPLES, film, run_example
from commands import run_skelrec
from scenes import in_a_row

PAGE = (EXAMPLES.parent / "docs" / "walk-through.md").read_text(encoding="utf-8")
GESTURES = {"hello": "wave", "stop": "raise arms"}
PERFORMED = {
    "takes/hello.npz": [2, "wave"] * 5,
    "takes/stop.npz": [2, "raise arms"] * 5,
    "trial.npz": [2, "raise arms", 2, "squat", 2, "wave"],
    "mine.onnx": [2, "wave", 2, "raise arms"],
}


def test_the_walk_through_runs(tmp_path, monkeypatch, capsys, open_page):
    monkeypatch.chdir(tmp_path)
    downloads, printed = tmp_path / "Downloads", {}
    downloads.mkdir()
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines():
        program, first, *rest = shlex.split(line.replace("~/", ""))
        if program == "python":
            with monkeypatch.context() as patch:
                film(patch, in_a_row(*PERFORMED[rest[-1]], 2)[0])
                printed["live"] = run_example(patch, capsys, first.split("/")[-1], *rest)
        elif program == "mv":
            for source in (first, *rest[:-1]):
                shutil.move(source, rest[-1])
        else:
            status, printed[first], errors = run_skelrec(capsys, first, *rest)
            assert (status, errors) == (0, "")
        if first == "show":
            name = rest[-1].removesuffix(".html")
            page = open_page(tmp_path / rest[-1])
            if name in GESTURES:
                page.click("#marks .rows button")
                page.press("r", name, Keys.ENTER)
                page.click("#rename-alike")
            assert page.texts("#marks .cut") == (
                [name] * 5 if name in GESTURES else ["stop", "hello"]
            )
            page.click("#save")
            page.move_download(f"{name}.marks.csv", downloads)

    assert open_page(tmp_path / "report.html").texts("#event-tiles strong")[:2] == ["1.00", "2"]
    assert [line.split()[-1] for line in printed["live"] if ":" not in line] == ["hello", "stop"]
