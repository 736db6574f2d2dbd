"""Scenes: read and built once, to be run many times."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from carom import _native
from carom._document import Document, typed
from carom._errors import InputError, SceneWarning
from carom._values import PathLike

Changes: TypeAlias = Mapping[str, object]


def portable(path: str) -> str:
    """A path with the separator that every system knows. It is text, as a `Path` unpickles only on its own system."""
    return path.replace(os.sep, "/")


@dataclass(frozen=True)
class Recipe:
    """All that a scene is made from, so that another process can make the same one."""

    # The scene's file, or the folder that the files of `document` are in.
    path: str
    document: Document | None
    changes: tuple[tuple[str, str], ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)

    def build(self) -> _native.Scene:
        text, meshes = (self.document.text, self.document.meshes()) if self.document else (None, [])
        return _native.Scene(self.path, text, meshes, list(self.files.items()), self.changes)

    def holding(self, paths: Iterable[str]) -> Self:
        """With the bytes of these files too."""
        # Paths are compared as paths, since a pickle may have spelt them with another separator.
        held = {Path(path): data for path, data in self.files.items()}
        read = {path: held[it] if (it := Path(path)) in held else it.read_bytes() for path in paths}
        return replace(self, files={**self.files, **read})

    def portable(self) -> Self:
        """The same for a process on any system."""
        return replace(self, path=portable(self.path), files={portable(it): data for it, data in self.files.items()})


class Scene:
    """A scene that has been read, with its shapes built. It never changes, and it pickles with all of its files.

    `source` is the path of a TOML or JSON file, a dict with the same keys, or another scene. `set` changes values by
    key, such as `{"bodies.ball.velocity": [1, 0, 0]}`. The files that a dict names are relative to `folder`.
    """

    def __init__(self, source: "SceneLike", set: Changes | None = None, *, folder: PathLike = "") -> None:
        if os.fspath(folder) and not isinstance(source, Mapping):
            raise InputError("folder is for a scene that is a dict; a file's own folder is where its files are")
        changes = tuple((key, typed(key, value)) for key, value in ({} if set is None else set).items())
        if isinstance(source, Scene):
            recipe = replace(source._recipe, changes=source._recipe.changes + changes)
            self._built: _native.Scene = source._built.changed(changes) if changes else source._built
        else:
            if isinstance(source, Mapping):
                recipe = Recipe(os.fspath(folder), Document(source), changes)
            elif isinstance(source, str | os.PathLike):
                recipe = Recipe(os.fspath(source), None, changes)
            else:
                raise InputError(f"a scene is a path, a dict or a Scene, not a {type(source).__name__}")
            self._built = recipe.build()
        self._recipe: Recipe = recipe.holding(self._built.files())

    def __getstate__(self) -> Recipe:
        return self._recipe.portable()

    def __setstate__(self, recipe: Recipe) -> None:
        self._recipe, self._built = recipe, recipe.build()

    def __repr__(self) -> str:
        source = "a dict" if self._recipe.document else repr(self._recipe.path)
        return f"<carom.Scene from {', '.join([source, *map('='.join, self._recipe.changes)])}>"


SceneLike: TypeAlias = Scene | PathLike | Mapping[str, Any]


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called the function that calls this."""
    for message in messages:
        warnings.warn(message, SceneWarning, stacklevel=3)
