"""The system's Firefox, which Playwright cannot drive, behind the few calls of its Page we need."""

import socket
from contextlib import contextmanager

from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

_KEYS = {"Enter": Keys.ENTER, "ArrowDown": Keys.ARROW_DOWN}
_OFFLINE = {"network.dns.disabled": True, "network.connectivity-service.enabled": False}


@contextmanager
def firefox(path, folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    driver = Marionette(
        bin=path, port=port, headless=True, prefs=_OFFLINE, workspace=folder, gecko_log=folder
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=800)
        yield driver
    finally:
        driver.cleanup()


class Tab:
    """A new tab, which takes the place of the one before."""

    def __init__(self, driver, url):
        self._driver = driver
        driver.switch_to_window(driver.open(type="tab", focus=True)["handle"])
        driver.navigate(url)

    def evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)

    def wait_for_selector(self, selector):
        Wait(self._driver, 30).until(lambda driver: driver.find_elements(By.CSS_SELECTOR, selector))

    def reload(self):
        self._driver.refresh()

    def go_back(self):
        self._driver.go_back()

    def go_forward(self):
        self._driver.go_forward()

    def click(self, selector):
        self._find(selector).click()

    def type(self, selector, text):
        self._find(selector).send_keys(text)

    fill = type  # a date's field is set whole

    def press(self, selector, key):
        self.type(selector, _KEYS[key])

    def select_option(self, selector, value):
        self.click(f"{selector} [value={value}]")

    def _find(self, selector):
        return self._driver.find_element(By.CSS_SELECTOR, selector)
