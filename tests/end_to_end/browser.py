"""Drives a real Chromium by what a person sees: labels and text."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

ARGUMENTS = [
    "--headless=new",
    "--no-sandbox",  # It cannot be had as root, or in most containers.
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1440,1000",
]


class Browser:
    def __init__(self, downloads: Path) -> None:
        options: Any = webdriver.ChromeOptions()  # Selenium is only partly typed.
        for argument in ARGUMENTS:
            options.add_argument(argument)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        self.driver: Any = webdriver.Chrome(
            service=Service(str(shutil.which("chromedriver"))), options=options
        )

    def until(self, condition: Callable[[], Any]) -> Any:
        """React may replace an element at any moment, so a step that fails is tried again."""
        waiting = WebDriverWait(self.driver, 30, 0.05, [WebDriverException])
        try:
            return waiting.until(lambda _: condition())
        except WebDriverException:
            raise AssertionError(
                f"{self.complaints()}, and the page shows:\n{self.text()}"
            ) from None

    def text(self, selector: str = "body") -> str:
        return str(self.driver.find_element("css selector", selector).text)

    def see(self, text: str, within: str = "body") -> None:
        self.until(lambda: text in self.text(within))

    def find(self, path: str) -> Any:
        """Within the dialog, while one is open."""
        scope = "//dialog" if self.driver.find_elements("css selector", "dialog") else ""
        return self.driver.find_element("xpath", f"{scope}{path}")

    def click(self, text: str, within: str = "") -> None:
        path = f"{within}//*[self::a[@href] or self::button][not(@disabled)][contains(., '{text}')]"
        self.until(lambda: self.find(path).click() is None)

    def control(self, label: str) -> Any:
        is_named = f"@aria-label='{label}' or ../span='{label}'"
        path = f"//*[self::input or self::select or self::textarea][{is_named}]"
        return self.until(lambda: self.find(path))

    def type(self, label: str, keys: str) -> None:
        """In place of what is there."""
        control = self.control(label)
        if control.tag_name != "select":
            control.send_keys(webdriver.Keys.CONTROL, "a")
        control.send_keys(keys)

    def log_in(self, url: str, user: str, password: str) -> None:
        self.driver.get(url)
        self.type("User", user)
        self.type("Password", password + "\n")

    def complaints(self) -> list[str]:
        """Errors of scripts and of the content security policy, but not refused requests."""
        log = self.driver.get_log("browser")
        return [str(entry["message"]) for entry in log if entry["source"] != "network"]
