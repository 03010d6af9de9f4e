"""Debian's Chromium, headless, on the pages that perch writes."""

import os

import pytest

from harness.programs import require_tool

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1360,900"
).split()


class Browser:
    def __init__(self):
        webdriver = pytest.importorskip("selenium.webdriver")
        options = webdriver.ChromeOptions()
        options.binary_location = require_tool("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        service = webdriver.chrome.service.Service(require_tool("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.driver.implicitly_wait(60)
        self.actions = lambda: webdriver.ActionChains(self.driver, duration=0)

    def open(self, path):
        self.driver.get(path.as_uri())
        self.find("#app:not([hidden])")
        return self

    def find(self, selector):
        """Waits for the element."""
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        """The text of each matching element, with single spaces."""
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def drag(self, selector, start, end):
        """Drags sideways across an element, between two shares of its width."""
        target = self.find(selector)
        width = target.size["width"]
        actions = self.actions().move_to_element_with_offset(target, (start - 0.5) * width, 0)
        actions.click_and_hold().move_by_offset((end - start) * width, 0).release().perform()

    def errors(self):
        return [entry for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
