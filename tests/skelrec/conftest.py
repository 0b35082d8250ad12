import shutil

import numpy as np
import pytest

_FLAGS = (
    "--headless",
    "--no-sandbox",  # containers lack what the sandbox needs; only our own files are opened
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-component-update",
    "--force-prefers-reduced-motion",  # the player then starts paused
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,900",
)
_PIXELS_IN_COLOUR = """
const canvas = document.querySelector(".stage canvas");
const hex = getComputedStyle(document.body).getPropertyValue("--" + arguments[0]);
const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const { width, height } = canvas;
const copy = new OffscreenCanvas(width, height).getContext("2d");
copy.drawImage(canvas, 0, 0);
const pixels = copy.getImageData(0, 0, width, height).data;
const found = [];
for (let at = 0; at < width * height; at++) {
  if ([...wanted, 255].every((value, channel) => pixels[4 * at + channel] === value)) {
    found.push([(at % width) / width, at / width / height]);
  }
}
return found;
"""


class Page:
    """A page open in the browser."""

    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
        return self.driver.execute_script(script, selector)

    def click(self, selector):
        self.driver.execute_script("arguments[0].click()", self.find(selector))

    def drawing(self, selector=".stage canvas"):
        return self.driver.execute_script("return arguments[0].toDataURL()", self.find(selector))

    def pixels(self, colour):
        """Return the (x, y), from 0 to 1 with y down, of the stage's pixels in a theme colour."""
        return np.reshape(self.driver.execute_script(_PIXELS_IN_COLOUR, colour), (-1, 2))

    def scrub(self, time_s):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.driver.execute_script(script, self.find(".scrubber"), time_s)

    def next_frame(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )


@pytest.fixture(scope="session")
def chromium():
    browser, driver_path = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver_path):
        pytest.skip("needs chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS:
        options.add_argument(flag)
    # With both paths given, Selenium's manager, which downloads and sends statistics, never runs.
    with webdriver.Chrome(options, webdriver.ChromeService(driver_path)) as driver:
        yield driver


@pytest.fixture
def open_page(chromium):
    """Return a function that opens a file; the test fails if the console shows anything."""

    def open_file(path):
        chromium.get(path.as_uri())
        page = Page(chromium)
        page.next_frame()
        return page

    yield open_file
    assert chromium.get_log("browser") == []
