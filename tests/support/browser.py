"""A pytest plugin that opens pages in Chromium and in Firefox. `.ci/install-browsers` gets both."""

import os
import shutil

import pytest

from tests.stores.server import CACHE

AXE = CACHE / "axe/node_modules/axe-core/axe.min.js"

_CHROMIUM_FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage
""".split()
_FIREFOX_OFF = """
    app.update.auto app.normandy.enabled extensions.update.enabled media.gmp-manager.updateEnabled
    extensions.systemAddon.update.enabled extensions.getAddons.cache.enabled browser.search.update
    network.captive-portal-service.enabled network.connectivity-service.enabled
    dom.push.connection.enabled browser.region.update.enabled browser.download.alwaysOpenPanel
    browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled
    browser.safebrowsing.downloads.enabled datareporting.healthreport.uploadEnabled
""".split()


def start_browser(name, downloads):
    """With its own traffic switched off, and unable to look up any host."""
    from selenium import webdriver

    programs = {
        "chromium": (shutil.which("chromium"), shutil.which("chromedriver")),
        "firefox": (
            shutil.which("firefox-esr") or shutil.which("firefox"),
            shutil.which("geckodriver", path=CACHE / "geckodriver/bin"),
        ),
    }
    program, driver = programs[name]
    if not (program and driver and AXE.exists()):
        pytest.skip(f"needs {name}, its driver and axe-core: run .ci/install-browsers")
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location = program
    if name == "chromium":
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in [*_CHROMIUM_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND", *as_root]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options.add_argument("--headless")
    options.preferences.update(dict.fromkeys(_FIREFOX_OFF, False))
    options.preferences.update(
        {
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
        }
    )
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    driver = start_browser(request.param, downloads)
    yield driver, downloads
    driver.quit()


@pytest.fixture
def page(browser):
    """Fails the test if a page errs, or asks for anything."""
    from tests.support.pages import Page

    opened = Page(*browser)
    yield opened
    opened.leave()
