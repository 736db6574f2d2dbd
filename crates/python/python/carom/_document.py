"""Python's values as the text of a scene."""

import json
import math
import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from carom._errors import InputError
from carom._mesh import Mesh
from carom._values import Floats, plain

# Deeper than any scene may be, and shallow enough to stop at a dict that holds itself.
_DEEPEST = 100


class Document:
    """A value as JSON, with the meshes that were in it set aside under names that stand in their places.

    With `finite` off, NaN and infinities are written out, for whatever reads the text to refuse.
    """

    def __init__(self, value: object, *key: str, finite: bool = True) -> None:
        self._finite = finite
        self._meshes: dict[int, tuple[str, Mesh]] = {}
        self.text = json.dumps(self._encodable(value, key))

    def meshes(self) -> list[tuple[str, Floats, NDArray[np.uint32]]]:
        return [(name, mesh.vertices.ravel(), mesh.faces.ravel()) for name, mesh in self._meshes.values()]

    def _encodable(self, value: object, key: tuple[str, ...]) -> object:
        if len(key) > _DEEPEST:
            raise InputError(f"{key[0]}: it is nested too deeply, or holds itself")
        match value := plain(value):
            case float() if self._finite and not math.isfinite(value):
                raise _refusal(key, f"must be a finite number, not {value}")
            case None | bool() | int() | float() | str():
                return value
            case os.PathLike():
                return os.fspath(value)
            case Mesh():
                name, _ = self._meshes.setdefault(id(value), (f"<mesh {len(self._meshes)}>", value))
                return {"type": "mesh", "file": name} if key[-1:] == ("shape",) else name
            case Mapping():
                return {str(name): self._encodable(item, (*key, str(name))) for name, item in value.items()}
            case set() | frozenset() if all(isinstance(item, str) for item in value):
                # Layers and locked axes have no order, and sorting gives every process the same scene.
                return sorted(value)
            case Sequence() if not isinstance(value, bytes):
                return [self._encodable(item, (*key, _label(item, place))) for place, item in enumerate(value)]
        raise _refusal(key, f"a scene can't hold a {type(value).__name__}")


def _label(item: object, place: int) -> str:
    return str(item.get("name", place) if isinstance(item, Mapping) else place)


def _refusal(key: tuple[str, ...], cause: str) -> InputError:
    return InputError(f"{'.'.join(key)}: {cause}" if key else cause)


def typed(key: str, value: object, *, finite: bool = True) -> str:
    """A value as it would be typed after `--set KEY=`."""
    value = plain(value)
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    document = Document(value, key, finite=finite)
    if document.meshes():
        raise InputError(f"{key}: a Mesh can only be part of a scene's dict; give a file's name here")
    return document.text
