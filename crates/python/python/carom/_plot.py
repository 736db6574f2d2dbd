"""Pictures of runs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from carom._errors import InputError
from carom._scene import Scene
from carom._values import PathLike


class Picture(ABC):
    """A drawing. A notebook shows it."""

    @abstractmethod
    def _bytes(self, as_png: bool) -> bytes: ...

    def svg(self) -> str:
        """The text of an SVG file."""
        return self._bytes(False).decode()

    def png(self) -> bytes:
        """The bytes of a PNG file."""
        return self._bytes(True)

    def save(self, path: PathLike) -> None:
        """Writes a `.svg` or `.png` file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png"):
            raise InputError(f"{path}: a plot's name must end in .svg or .png")
        Path(path).write_bytes(self._bytes(suffix == ".png"))

    _repr_svg_ = svg


@dataclass(frozen=True)
class Plot(Picture):
    """The picture that `carom run --plot` makes of a scene. A notebook shows it.

    It is drawn by running the scene, which gives the same run every time.
    """

    scene: Scene = field(repr=False)

    def _bytes(self, as_png: bool) -> bytes:
        return self.scene._built.plot(as_png)
