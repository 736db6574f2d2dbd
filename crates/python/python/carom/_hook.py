"""The user's say in each new contact."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from carom._records import Touch
from carom._values import Floats, number


@dataclass(frozen=True, kw_only=True, eq=False)
class Meeting(Touch):
    """A contact that is about to act. `velocity` is that of `b` against `a` at the point, in m/s."""

    b: str
    point: Floats
    normal: Floats
    velocity: Floats
    _changes: dict[str, float] = field(default_factory=dict, init=False, repr=False)

    def ignore(self) -> None:
        """Drops the contact: the two pass through each other until they are clear."""
        self._changes["ignored"] = True

    def set_friction(self, friction: float) -> None:
        """Gives the contact this friction. A value that is out of range is taken as the nearest in range."""
        self._changes["friction"] = number("friction", friction)

    def set_restitution(self, restitution: float) -> None:
        """Gives the contact this restitution, likewise."""
        self._changes["restitution"] = number("restitution", restitution)

    def _verdict(self) -> tuple[bool, float | None, float | None]:
        """What the compiled part reads back: whether to drop the contact, and its friction and restitution."""
        return "ignored" in self._changes, self._changes.get("friction"), self._changes.get("restitution")


Hook: TypeAlias = Callable[[Meeting], object]
