"""Headless Chromium, on a page that is a file."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --window-size=1400,1000"
)


def chromium(page: Path, *flags: str) -> str:
    program = shutil.which("chromium") or pytest.skip("chromium is not installed")
    command = [program, *_FLAGS.split(), f"--user-data-dir={page.parent / 'profile'}", *flags]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    return subprocess.check_output(
        [*command, page.as_uri()], stderr=subprocess.DEVNULL, text=True, timeout=60
    )


def evaluate(page: str, script: str, folder: Path) -> Any:
    """What the body of a function returns, once the page has loaded. `all` lists elements."""
    probe = f"""<script>
        const all = (selector) => [...document.querySelectorAll(selector)];
        document.title = JSON.stringify((() => {{ {script} }})());
    </script>"""
    file = folder / "page.html"
    file.write_text(page + probe)
    title = re.findall("<title>(.*?)</title>", chromium(file, "--dump-dom"), re.DOTALL)[0]
    return json.loads(html.unescape(title))
