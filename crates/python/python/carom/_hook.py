"""The user's say in each new contact."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from carom._records import Touch
from carom._values import Floats, record

# Whether to drop the contact, and the friction and the restitution to give it.
Verdict: TypeAlias = tuple[bool, float | None, float | None]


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
        self._changes["friction"] = float(friction)

    def set_restitution(self, restitution: float) -> None:
        """Gives the contact this restitution, likewise."""
        self._changes["restitution"] = float(restitution)


Hook: TypeAlias = Callable[[Meeting], object]


def ask(hook: Hook, question: str) -> Verdict:
    meeting = record(Meeting, json.loads(question))
    hook(meeting)
    return "ignored" in meeting._changes, meeting._changes.get("friction"), meeting._changes.get("restitution")
