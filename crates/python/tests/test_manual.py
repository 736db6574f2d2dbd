import doctest
import re
import subprocess
import sys
from pathlib import Path

import carom


def test_the_packages_own_example():
    assert doctest.testmod(carom) == (0, 4)


def test_the_manuals_python_runs(root):
    """The blocks run in order as one program, beside the scenes and meshes that they name."""
    page = (root / "docs/python.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^(?<!-->\n)```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert len(blocks) >= 6
    for folder in ("scenes", "meshes"):
        Path(folder).symlink_to(root / folder)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True, timeout=600)
