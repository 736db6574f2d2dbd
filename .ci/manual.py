"""Runs the `sh` blocks and the `toml` scenes of Markdown pages.

A page's blocks run in order in one scratch folder that looks like the checkout, with target/release on the PATH. A
scene whose first line is `# NAME.toml` is saved under that name, so later blocks can use it. To leave a block out, put
this on the line above its fence:

    <!-- not run: the reason -->
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(
    r"^(?P<mark> *<!-- not run\b.*-->\s*\n)? *(?P<ticks>`{3,})(?P<language>\w*).*\n(?P<text>(?:.*\n)*?) *(?P=ticks) *$",
    re.MULTILINE,
)
SECONDS_ALLOWED = 600


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str


def blocks_to_run(page: str) -> Iterator[Block]:
    for found in FENCE.finditer(page):
        if found["language"] in ("sh", "toml") and not found["mark"]:
            yield Block(page.count("\n", 0, found.start()) + 1, found["language"], textwrap.dedent(found["text"]))


def furnish(folder: Path) -> None:
    """Copies what commands may write beside, and links the other folders. Cargo finds the real manifest above."""
    for entry in ROOT.iterdir():
        if entry.name in ("scenes", "meshes"):
            shutil.copytree(entry, folder / entry.name)
        elif entry.is_dir() and not entry.name.startswith("."):
            (folder / entry.name).symlink_to(entry)


def script_for(block: Block, folder: Path, done: list[str]) -> str:
    if block.language == "sh":
        return "\n".join(line for line in block.text.splitlines() if line.split(" #")[0].strip() not in done)
    named = re.match(r"# ([\w/-]+\.toml)\b", block.text)
    beside = "scenes" if '"../' in block.text else "."
    name = named[1] if named else f"{beside}/line-{block.line}.toml"
    (folder / name).write_text(block.text, encoding="utf-8")
    return f"carom run {name}"


def passes(script: str, folder: Path, title: str) -> bool:
    start = time.monotonic()
    result = subprocess.run(
        ["timeout", "--verbose", str(SECONDS_ALLOWED), "bash", "-euxo", "pipefail", "-c", script],
        cwd=folder,
        env={**os.environ, "PATH": f"{ROOT / 'target/release'}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=False,
    )
    print(f"{'FAIL' if result.returncode else 'ok':4} {title} ({time.monotonic() - start:.1f} s)", flush=True)
    if result.returncode:
        print(textwrap.indent(result.stderr[-4000:].decode(errors="replace"), "     "), flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--done", action="append", default=[], help="a command line to skip, as it has been run")
    args = parser.parse_args()
    outcomes = []
    for page in args.pages:
        with tempfile.TemporaryDirectory(dir=ROOT / "target") as scratch:
            folder = Path(scratch)
            furnish(folder)
            for block in blocks_to_run(page.read_text(encoding="utf-8")):
                outcomes.append(passes(script_for(block, folder, args.done), folder, f"{page}:{block.line}"))
    print(f"{outcomes.count(True)} blocks passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
