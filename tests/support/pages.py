"""Works a page in a browser as a user does: by its keys, and by the words on its controls."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.browser import AXE

_WATCH = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
"""
_AUDIT = """
const done = arguments[0];
const described = ({ id, nodes }) => `${id}: ${nodes[0].html}`;
axe.run().then(({ violations }) => done(violations.map(described)));
"""


class Page:
    def __init__(self, driver, downloads):
        self.driver, self._downloads = driver, downloads
        self.resize(1300, 900)

    def open(self, address):
        """Loads a path or an address afresh."""
        self.leave()
        self.driver.get(address if isinstance(address, str) else address.as_uri())
        self.run(_WATCH)

    def reload(self):
        self._check()
        self.driver.refresh()
        self.run(_WATCH)

    def leave(self):
        self._check()
        self.driver.get("about:blank")

    def _check(self):
        faults = self.run("return window.faults ?? []")
        assert not faults, faults
        if self.driver.name == "chrome":  # whose log also has the faults of loading
            logged = [entry["message"] for entry in self.driver.get_log("browser")]
            assert not logged, logged

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition):
        return WebDriverWait(self.driver, 120, 0.05).until(lambda _: condition())

    def resize(self, width, height):
        self.driver.set_window_size(width, height)

    def narrow(self, width):
        """No window is as narrow as a phone, so the page itself makes up the rest."""
        self.resize(max(width, 500), 900)
        self.until(lambda: self.run("return innerWidth") < 600)
        self.run("document.documentElement.style.width = `${arguments[0]}px`", width)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        found = self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)", selector
        )
        return [" ".join(text.split()) for text in found]

    def text(self, selector):
        return self.texts(selector)[0]

    @property
    def rows(self):
        return self.texts("#list > div")

    @property
    def chosen(self):
        return self.text("#list > [aria-selected=true]")

    def press(self, *keys):
        """Text is typed as it is, and a name in capitals, such as ENTER, is that key."""
        typed = (getattr(Keys, key) if key.isupper() and len(key) > 1 else key for key in keys)
        ActionChains(self.driver).send_keys(*typed).perform()

    def search(self, words):
        self.press("/", "BACKSPACE", words, "ENTER")

    def select(self, name, value):
        Select(self.find(f"#{name}")).select_by_value(value)
        self.press("ESCAPE")

    def click(self, words):
        """The first visible button whose name starts with these words."""
        self.run(
            """return [...document.querySelectorAll("button")].find((each) => each.offsetParent &&
                (each.ariaLabel ?? each.innerText).startsWith(arguments[0]))""",
            words,
        ).click()

    def row(self, name):
        return self.run(
            """return [...document.querySelectorAll("#list .grow")].find(
                (each) => each.innerText.startsWith(arguments[0]))""",
            name,
        )

    def drag(self, name, onto):
        ActionChains(self.driver, 0).drag_and_drop(self.row(name), self.row(onto)).perform()

    def download(self, path):
        """Gives the lines that hold a decision."""
        self.click("Download decisions")
        # Firefox first makes an empty file of the final name.
        (file,) = self.until(
            lambda: [each for each in self._downloads.glob("*.txt") if each.stat().st_size]
        )
        file.replace(path)
        return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]

    def load(self, path):
        self.find("#file").send_keys(str(path))
        self.until(lambda: f"from {path.name}" in self.text("#said"))

    def accessibility_faults(self):
        self.driver.set_script_timeout(120)
        return self.driver.execute_async_script(AXE.read_text("utf-8") + _AUDIT)

    def is_wholly_in_view(self, selector):
        return self.run(
            """const box = document.querySelector(arguments[0]).getBoundingClientRect();
            return box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth""",
            selector,
        )

    def is_cut_off(self):
        """Whether anything is wider than the window or its pane."""
        return self.run(
            """return [...document.querySelectorAll("html, body, #list, #list *, #detail")].some(
                (each) => each.scrollWidth > each.clientWidth + 1 && each.clientWidth)"""
        )
