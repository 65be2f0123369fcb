"""The last step of `cmake --install`: adds the Python client, licences, and the docs' linked files.

Usage: complete_install.py SOURCE_TREE CONDA_ENVIRONMENT INSTALL_PREFIX
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

# These are compiled into the program, so no file in lib/sextant reveals them.
HEADER_ONLY = {"cli11", "libboost-headers", "nlohmann_json"}
# GCC's runtime packages carry the exception to their licence, but not the licence itself.
GPL_3 = Path("/usr/share/common-licenses/GPL-3")

CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
LINK = re.compile(r"\]\(([^)#\s]+)[^)]*\)")


def linked_paths(page: Path) -> Iterator[Path]:
    """The local files and folders that a Markdown page links to."""
    for target in LINK.findall(CODE.sub("", page.read_text(encoding="utf-8"))):
        if ":" not in target:
            yield (page.parent / unquote(target)).resolve()


def add_linked_files(source: Path, share: Path) -> None:
    """Copies each link's target to the path that it has in the source tree, transitively."""
    installed = (source / page.relative_to(share) for page in share.rglob("*.md"))
    pages = [page for page in installed if page.exists()]
    seen = set(pages)
    while pages:
        for target in linked_paths(pages.pop()):
            files = target.rglob("*") if target.is_dir() else [target]
            for file in files:
                if file in seen or not file.is_file():
                    continue
                seen.add(file)
                copy = share / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
                if file.suffix == ".md":
                    pages.append(file)


def add_wheel(source: Path, share: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        # pip leaves its work in the tree that it builds, so it gets a copy.
        for folder in ("proto", "clients/python"):
            shutil.copytree(
                source / folder, Path(name, folder), ignore=shutil.ignore_patterns("build")
            )
        offline = ("--no-index", "--no-deps", "--no-build-isolation")
        command = [
            sys.executable,
            "-m",
            "pip",
            "wheel",
            "--quiet",
            *offline,
            "--wheel-dir",
            str(share),
        ]
        subprocess.run([*command, f"{name}/clients/python"], check=True)


def copy_licence(package: dict[str, Any], environment: Path, folder: Path) -> None:
    # Conda leaves a package's licence files in its cache, outside the environment.
    cached = Path(package["link"]["source"]) / "info"
    if not cached.is_dir():
        sys.exit(f"The licence of {package['name']} is in {cached}, which is gone: reinstall it.")
    folder.mkdir(parents=True, exist_ok=True)
    if (cached / "licenses").is_dir():
        shutil.copytree(cached / "licenses", folder, dirs_exist_ok=True)
    for file in package["files"]:
        if file.startswith("share/licenses/") and (environment / file).is_file():
            shutil.copy(environment / file, folder)
    if package["license"].startswith("GPL-3.0") and GPL_3.exists():
        shutil.copy(GPL_3, folder)


def add_licences(environment: Path, prefix: Path) -> None:
    """Writes share/sextant/licenses: a folder for each bundled package, and an index."""
    bundled = {f"lib/{file.name}" for file in (prefix / "lib/sextant").iterdir()}
    licences = prefix / "share/sextant/licenses"
    index = ["# Bundled libraries", "", "| Package | Version | Licence | Files |", "|---" * 4 + "|"]
    for record in sorted((environment / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        name = package["name"]
        files = sorted(Path(file).name for file in bundled.intersection(package["files"]))
        if files or name in HEADER_ONLY:
            copy_licence(package, environment, licences / name)
            cells = [name, package["version"], package["license"], " ".join(files) or "headers"]
            index.append(f"| {' | '.join(cells)} |")
    (licences / "README.md").write_text("\n".join(index) + "\n", encoding="utf-8")


def main() -> None:
    source, environment, prefix = (Path(argument).resolve() for argument in sys.argv[1:])
    add_linked_files(source, prefix / "share/sextant")
    add_wheel(source, prefix / "share/sextant")
    add_licences(environment, prefix)


if __name__ == "__main__":
    main()
