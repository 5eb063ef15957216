"""Stock Firefox and WebKitGTK through WebDriver, with as much of Playwright's `Page` as `Participant` uses.

Playwright itself drives only its own builds of these browsers.
"""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from support import needs
from support.participant import PATIENCE_S

_KEYS = {"Tab": Keys.TAB, "Enter": Keys.ENTER, "Space": Keys.SPACE, "ArrowDown": Keys.ARROW_DOWN}


@contextmanager
def firefox(width, height):
    """A page of this size, in a new profile."""
    options = webdriver.FirefoxOptions()
    options.binary_location = needs.program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.enable_bidi = True
    with webdriver.Firefox(options, webdriver.FirefoxService(needs.program("geckodriver"))) as driver:
        # The window cannot be as narrow as a phone, but its viewport can.
        driver.browsing_context.set_viewport(
            context=driver.current_window_handle, viewport={"width": width, "height": height}
        )
        yield Page(driver)


@contextmanager
def webkit(width, height):
    """The same in WebKitGTK's MiniBrowser, whose window may stay wider than was asked."""
    executable = needs.program("WebKitWebDriver")
    with _display() as display:
        service = webdriver.WebKitGTKService(executable, env=os.environ | {"DISPLAY": display})
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            frame = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
            driver.set_window_size(width + frame[0], height + frame[1])
            yield Page(driver)


@contextmanager
def _display():
    """WebKitGTK has no headless mode."""
    command = [needs.program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class Page:
    def __init__(self, driver):
        self.driver, self.keyboard, self._scripts = driver, Keyboard(driver), []
        driver.set_script_timeout(PATIENCE_S + 5)

    def add_init_script(self, script):
        """WebDriver can run it only after each load, and not before."""
        self._scripts.append(script)

    def goto(self, address):
        self.driver.get(address)
        self.driver.execute_script("\n".join(self._scripts))

    def reload(self):
        self.driver.refresh()
        self.driver.execute_script("\n".join(self._scripts))

    def evaluate(self, source, *arguments):
        call = f"const value = ({source}); return typeof value === 'function' ? value(...arguments) : value;"
        return self.driver.execute_script(call, *arguments)

    def locator(self, selector):
        return Locator(self, self.driver.find_elements(By.CSS_SELECTOR, selector))


class Keyboard:
    def __init__(self, driver):
        self.driver = driver

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, key):
        # Past the page's last control, Tab goes to Firefox's own toolbar, from which WebDriver cannot return.
        if key == "Tab" and self.driver.execute_script("return document.activeElement.closest('footer')"):
            self.driver.execute_script("document.querySelector('main h1').focus()")
        self.type(_KEYS[key])


class Locator:
    """The elements that matched when it was made. It does not wait for any."""

    def __init__(self, page, elements):
        self.page, self.elements = page, elements

    @property
    def _only(self):
        (element,) = self.elements
        return element

    @property
    def first(self):
        return self.nth(0)

    @property
    def last(self):
        return self.nth(-1)

    def nth(self, index):
        return Locator(self.page, [self.elements[index]])

    def all(self):
        return [self.nth(index) for index in range(self.count())]

    def count(self):
        return len(self.elements)

    def locator(self, selector):
        return Locator(self.page, self._only.find_elements(By.CSS_SELECTOR, selector))

    def evaluate(self, source):
        return self.page.evaluate(source, self._only)

    def evaluate_all(self, source):
        return self.page.evaluate(f"(...all) => ({source})(all)", *self.elements)

    def all_inner_texts(self):
        return [text.strip() for text in self.evaluate_all("all => all.map((part) => part.innerText)")]

    def inner_text(self):
        return self._only.get_property("innerText")

    def text_content(self):
        return self._only.get_property("textContent")

    def get_attribute(self, name):
        return self._only.get_dom_attribute(name)

    def is_visible(self):
        return any(element.is_displayed() for element in self.elements)

    def click(self):
        self._only.click()

    def fill(self, text):
        self._only.clear()
        self._only.send_keys(text)
