"""Starting a browser, and using a page in it as a person would."""

import os
import shutil
import time

import numpy as np
import pytest

DESKTOP, PHONE = (1200, 1000), (500, 700)  # neither browser makes a window narrower than this
_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-smooth-scrolling",
    "--force-prefers-reduced-motion",  # the player then starts paused
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_FIREFOX_PREFERENCES = {
    "browser.download.folderList": 2,  # the folder that is named below
    "browser.download.alwaysOpenPanel": False,
    "general.smoothScroll": False,
    "network.dns.disabled": True,
    "ui.prefersReducedMotion": 1,
}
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


def start_browser(name, downloads):
    """Return a driver for "chromium" or "firefox", or skip the test if that is not installed."""
    from selenium import webdriver

    program = shutil.which(name) or shutil.which(f"{name}-esr")
    driver = shutil.which("chromedriver" if name == "chromium" else "geckodriver")
    if not (program and driver):
        pytest.skip(f"needs {name} and its driver")
    # With both paths given, Selenium's manager, which downloads and sends statistics, never runs.
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = program
        options.add_argument("--headless")
        options.preferences.update(_FIREFOX_PREFERENCES, **{"browser.download.dir": str(downloads)})
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # the sandbox refuses to run as root
    for flag in (*_CHROMIUM_FLAGS, *["--no-sandbox"] * is_root):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    """A page open in the browser. Clicks, drags and keys are the browser's own input events."""

    def __init__(self, driver, downloads, path, size=DESKTOP):
        self.driver, self.downloads = driver, downloads
        if tuple(driver.get_window_size().values()) != size:
            driver.set_window_size(*size)
        driver.get(path.as_uri())
        self.run("errors = []; addEventListener('error', (event) => errors.push(event.message))")
        self.next_frame()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression):
        """Return the value of a JavaScript expression for each element, which it calls `one`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((one) => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "one.textContent")

    def box(self, selector):
        return self.each(selector, "one.getBoundingClientRect().toJSON()")[0]

    def in_sight(self, selector):
        box = self.box(selector)
        return box["top"] > -1 and box["bottom"] < self.run("return innerHeight") + 1

    def drag(self, selector, *places, pointer="mouse"):
        """Press at the first place and release at the last; a place is (x, y) from 0 to 1."""
        from selenium.webdriver.common.actions.action_builder import ActionBuilder, PointerInput

        self.run("arguments[0].scrollIntoView({block: 'nearest'})", self.find(selector))
        box = self.box(selector)
        actions = ActionBuilder(self.driver, PointerInput(pointer, pointer), duration=0)
        for number, (x, y) in enumerate(places):
            at = box["left"] + x * box["width"], box["top"] + y * box["height"]
            actions.pointer_action.move_to_location(*map(round, at))
            if number == 0:
                actions.pointer_action.pointer_down()
        if pointer == "touch" and len(places) > 1:
            # A finger that leaves at speed flings, and the browser then swallows the next tap.
            actions.pointer_action.pause(0.15)
        actions.pointer_action.pointer_up()
        actions.perform()
        self.next_frame()

    def click(self, selector, pointer="mouse"):
        self.drag(selector, (0.5, 0.5), pointer=pointer)

    def press(self, *keys, holding=None):
        from selenium.webdriver import ActionChains

        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def choose(self, selector, text):
        from selenium.webdriver.support.select import Select

        Select(self.find(selector)).select_by_visible_text(text)

    def scrub(self, time_s):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run(script, self.find(".scrubber"), time_s)

    @property
    def time_s(self):
        return self.each(".scrubber", "one.valueAsNumber")[0]

    @property
    def playing(self):
        return self.each(".play", "one.ariaLabel") == ["Pause"]

    def drawing(self, selector=".stage canvas"):
        return self.each(selector, "one.toDataURL()")[0]

    def pixels(self, colour):
        """Return the (x, y), from 0 to 1 with y down, of the stage's pixels in a theme colour."""
        return np.reshape(self.run(_PIXELS_IN_COLOUR, colour), (-1, 2))

    def next_frame(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def move_download(self, name, folder):
        """Wait for a file that the page saves, and return its path after moving it to a folder."""
        path = self.downloads / name
        for _ in range(600):
            if list(self.downloads.iterdir()) == [path] and path.stat().st_size:
                break
            time.sleep(0.05)
        return shutil.move(path, folder / name)
