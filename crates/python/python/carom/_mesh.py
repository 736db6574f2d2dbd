"""Triangle meshes as arrays."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import _native
from carom._errors import InputError
from carom._values import Floats, PathLike, floats


class Mesh:
    """Triangles, as `vertices` of shape (n, 3) in metres and `faces` of shape (m, 3) that index them from 0.

    In a scene that is a dict, a mesh can stand for a whole `shape`, or for a shape's `file`. It keeps its own
    read-only copies of the arrays.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self._vertices = floats("vertices", vertices, 3, rank=2).copy()
        indices = floats("faces", faces, 3, rank=2)
        wrong = ~((indices >= 0) & (indices < len(self._vertices)) & (indices == np.floor(indices))).all(axis=1)
        if wrong.any():
            raise InputError(f"triangle {wrong.argmax()} names a vertex that doesn't exist")
        self._faces = indices.astype(np.uint32)
        self._vertices.flags.writeable = self._faces.flags.writeable = False

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Reads an OBJ, STL, PLY or glTF file. The triangles keep the file's order."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"a mesh is a path or a Mesh(vertices, faces), not a {type(path).__name__}")
        vertices, faces = _native.read_mesh(path)
        return cls(vertices.reshape(-1, 3), faces.reshape(-1, 3))

    @property
    def vertices(self) -> Floats:
        """Of shape (n, 3)."""
        return self._vertices

    @property
    def faces(self) -> NDArray[np.uint32]:
        """Of shape (m, 3)."""
        return self._faces

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._vertices, self._faces)

    def __repr__(self) -> str:
        return f"<carom.Mesh of {len(self._vertices)} vertices and {len(self._faces)} triangles>"
