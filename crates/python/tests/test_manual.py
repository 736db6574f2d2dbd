import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import carom


def test_the_packages_own_example():
    assert doctest.testmod(carom) == (0, 4)


@pytest.mark.parametrize(
    ("name", "least"), [("python", 6), ("billiards", 1), ("games", 2), ("fitting", 1), ("robots", 3)]
)
def test_the_manuals_python_runs(root, name, least):
    """The blocks run in order as one program, beside the scenes and meshes that they name."""
    page = (root / f"docs/{name}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^(?<!-->\n)```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert len(blocks) >= least
    for folder in ("scenes", "meshes"):
        Path(folder).symlink_to(root / folder)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True, timeout=600)
