from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from cameras import EXAMPLES
from skelrec_models import model_path


def test_the_example_page_labels_a_clip(browser):
    folder, (driver, _) = EXAMPLES / "browser", browser
    if not (folder / "node_modules").is_dir():
        pytest.skip("needs `npm install` in examples/browser")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        driver.get(f"http://127.0.0.1:{server.server_port}/")
        driver.find_element("id", "model").send_keys(str(model_path(3)))
        driver.find_element("id", "clip").send_keys(str(EXAMPLES / "wave.skeleton"))
        output = driver.find_element("tag name", "output")
        answer = WebDriverWait(driver, 60, 0.1).until(lambda _: output.text)
        server.shutdown()
    assert answer.startswith("high arm wave (")
