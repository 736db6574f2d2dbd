"""Pictures of runs."""

from dataclasses import dataclass, field
from pathlib import Path

from carom._errors import InputError
from carom._scene import Scene
from carom._values import PathLike


@dataclass(frozen=True)
class Plot:
    """The picture that `carom run --plot` makes of a scene. A notebook shows it.

    It is drawn by running the scene, which gives the same run every time.
    """

    scene: Scene = field(repr=False)

    def svg(self) -> str:
        """The text of an SVG file."""
        return self.scene._built.plot(False).decode()

    def png(self) -> bytes:
        """The bytes of a PNG file."""
        return self.scene._built.plot(True)

    def save(self, path: PathLike) -> None:
        """Writes a `.svg` or `.png` file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png"):
            raise InputError(f"{path}: a plot's name must end in .svg or .png")
        Path(path).write_bytes(self.scene._built.plot(suffix == ".png"))

    _repr_svg_ = svg
