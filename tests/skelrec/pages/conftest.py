import pytest

from browser import DESKTOP
from skelrec.pages import show


@pytest.fixture
def shown(tmp_path, open_page):
    def show_and_open(source, size=DESKTOP, **keywords):
        return open_page(show(source, tmp_path / "page.html", **keywords).path, size)

    return show_and_open
