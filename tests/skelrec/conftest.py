import pytest

from browser import DESKTOP, Page, start_browser


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with start_browser(request.param, downloads) as driver:
        yield driver, downloads


@pytest.fixture
def open_page(browser):
    """Return a function that opens a file; the test fails if a script raises an error."""
    driver, downloads = browser

    def open_file(path, size=DESKTOP):
        assert not driver.execute_script("return window.errors")
        return Page(driver, downloads, path, size)

    yield open_file
    assert not driver.execute_script("return window.errors?.splice(0)")
    if driver.name == "chrome":  # Firefox's driver does not give the console
        assert driver.get_log("browser") == []
