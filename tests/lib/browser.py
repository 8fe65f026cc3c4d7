# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gator's page in headless Chromium."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from tests.lib.process import wait_until

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--window-size=1440,1040",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self) -> None:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or "chromium"
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        service = Service(shutil.which("chromedriver") or "chromedriver")
        self.driver: Any = webdriver.Chrome(service=service, options=options)
        self.driver.set_script_timeout(600)

    def open(self, address: str) -> None:
        """Returns once the page shows a profile."""
        self.driver.get("about:blank")
        self.errors()
        self.driver.get(address)
        wait_until(self.is_ready, "the page")

    def is_ready(self) -> bool:
        self.fail_on_errors()
        return bool(self.text("#samples"))

    def errors(self) -> list[str]:
        """What the console has shown since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def fail_on_errors(self) -> None:
        errors = self.errors()
        assert not errors, errors

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        return list(self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector))

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def expect(self, selector: str, text: str) -> None:
        wait_until(lambda: text in self.text(selector), f"{text!r} in {selector}", 60)

    def evaluate(self, body: str) -> Any:
        """Runs the body of an async function, in which `view` is the page's state."""
        return self.driver.execute_script(
            f"return import('gator/main').then(async ({{view}}) => {{ {body} }})")

    def heap_bytes(self) -> int:
        """What the page holds after a collection: objects, typed arrays and elements."""
        self.driver.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
        usage = self.driver.execute_cdp_cmd("Runtime.getHeapUsage", {})
        return int(usage["usedSize"] + usage["backingStorageSize"] + usage["embedderHeapUsedSize"])

    def press(self, *keys: str) -> None:
        self.find("#timeline").send_keys(*keys)

    def drag(self, start: float, end: float) -> None:
        """Drags across the timeline, between two shares of its width."""
        area = self.find("#overlay").rect
        actions: Any = webdriver.ActionChains(self.driver, duration=0)  # type: ignore[no-untyped-call]
        pointer = actions.w3c_actions.pointer_action
        pointer.move_to_location(int(area["x"] + start * area["width"]), int(area["y"] + 40))
        pointer.pointer_down()
        pointer.move_to_location(int(area["x"] + end * area["width"]), int(area["y"] + 40))
        pointer.pointer_up()
        actions.perform()

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.quit()
