"""Headless Chromium. A module that imports this is skipped on a machine that has none."""

import shutil
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM:
    pytest.skip("chromium is not on PATH", allow_module_level=True)

from playwright import sync_api as playwright  # noqa: E402

PATIENCE_MS = 120_000
expect = playwright.expect
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, timeout=PATIENCE_MS)
