"""Running a scene to its end."""

from dataclasses import dataclass, field
from typing import Any, Literal

from carom._forces import ContactForces, Joints, JointTrajectory
from carom._plot import Plot
from carom._records import Bodies, Event, Outcome, Touch, Trajectory
from carom._scene import Changes, Scene, SceneLike, warn
from carom._values import Progress, flag, manner, optional_number


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """How a run ended, as `carom run --json` has it. A notebook shows the plot of one that has a table."""

    time: float
    stopped: Literal["duration", "rest", "contact"]
    impacts: int
    hash: str
    bodies: Bodies
    joints: Joints = field(repr=False)
    contacts: ContactForces | None = field(repr=False)
    stats: dict[str, Any] = field(repr=False)
    contact: Touch | None = field(repr=False)
    shot: Outcome | None = field(repr=False)
    verify: dict[str, Any] | None = field(repr=False)
    events: list[Event] = field(repr=False)
    trajectory: Trajectory | None = field(repr=False)
    joint_trajectory: JointTrajectory | None = field(repr=False)
    contact_trajectory: ContactForces | None = field(repr=False)
    scene: Scene = field(repr=False)

    def plot(self) -> Plot:
        """Each body's path, its impacts and where it stops."""
        return Plot(self.scene)

    def _repr_svg_(self) -> str | None:
        return self.plot().svg() if self.shot else None


def run(
    scene: SceneLike,
    set: Changes | None = None,
    *,
    fps: float | None = None,
    events: bool = True,
    contacts: bool = False,
    verify: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Simulates a scene, as `carom run` does.

    Args:
        scene: A path, a dict or a `Scene`.
        set: Values to change, by key.
        fps: Samples a second for the result's `trajectory` and `joint_trajectory`. Without it there are none.
        events: Whether to keep the events, of which a large pile has millions.
        contacts: Whether to keep the forces at lasting contacts: at the end, and with `fps` at each sample too.
        verify: Whether to check by brute force after every step that nothing has passed into anything. The result's
            `verify` says what was found.
        threads: How many to use, which changes no result. By default one for each core.
        progress: Called now and then with the milliseconds simulated, and how many there may be.
    """
    scene = Scene(scene, set)
    wanted = flag("events", events), flag("contacts", contacts), flag("verify", verify)
    fields, warnings = scene._built.run(optional_number("fps", fps), *wanted, manner(threads, progress))
    warn(warnings)
    return Result(**fields, scene=scene)
