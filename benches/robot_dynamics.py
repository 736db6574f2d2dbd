"""Times a simulated second of robots beside MuJoCo at its default step, on one thread.

Both engines read the same URDF, have the same springs at the joints, and are given the same targets at 100 Hz. Where a
task is planned, Carom has them beforehand, as timetables. It needs `pip install . mujoco example-robot-data`.
"""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

import carom

SHARE = next(Path(sys.prefix).rglob("share/example-robot-data")).parent
SECONDS, TICK, ROUNDS = 10, 0.01, 5
# The times of a plan's waypoints.
KNOTS = np.arange(0, SECONDS + 0.25, 0.25)
ARM = {f"panda_joint{joint}": angle for joint, angle in enumerate([0, -0.5, 0, -2, 0, 1.6, 0.8], start=1)}
BENDS = {"hip": 0.0, "thigh": 0.8, "calf": -1.6}
LEGS = {f"{leg}_{part}_joint": angle for leg in ("FR", "FL", "RR", "RL") for part, angle in BENDS.items()}

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Task:
    name: str
    file: str
    start: dict[str, float]
    gains: tuple[float, float]
    # How far each target is from its start, by the time and the start.
    sway: Callable[[Floats, Floats], Floats]
    # That of a free base.
    height: float | None = None
    sleep: bool = True
    is_planned: bool = False

    @property
    def path(self) -> Path:
        return SHARE / "example-robot-data/robots" / self.file

    def targets_at(self, times: Floats) -> Floats:
        start = np.array(list(self.start.values()))
        return start + self.sway(times[:, None], start)

    def targets(self) -> Floats:
        ticks = np.arange(0, SECONDS, TICK)
        if self.is_planned:
            return np.transpose([np.interp(ticks + TICK / 2, KNOTS, joint) for joint in self.targets_at(KNOTS).T])
        return self.targets_at(ticks)


def swing(now: Floats, start: Floats) -> Floats:
    return 0.5 * np.sin(now * (1 + 0.2 * np.arange(len(start))))


def still(now: Floats, start: Floats) -> Floats:
    return 0 * now * start


def squat(now: Floats, start: Floats) -> Floats:
    return 0.25 * start * np.sin(4 * now)


PANDA, GO1 = "panda_description/urdf/panda.urdf", "go1_description/urdf/go1.urdf"
TASKS = [
    Task("Panda swings every joint, planned", PANDA, ARM, (400, 40), swing, is_planned=True),
    Task("Panda swings every joint", PANDA, ARM, (400, 40), swing),
    Task("Go1 stands", GO1, LEGS, (200, 5), still, 0.33),
    Task("Go1 stands, kept awake", GO1, LEGS, (200, 5), still, 0.33, sleep=False),
    Task("Go1 squats", GO1, LEGS, (200, 5), squat, 0.33),
]


def in_carom(task: Task) -> tuple[float, Floats]:
    """The CPU seconds that it took, and where the joints ended."""
    motors: dict[str, Any] = {name: {"stiffness": task.gains[0], "damping": task.gains[1]} for name in task.start}
    if task.is_planned:
        for motor, positions in zip(motors.values(), task.targets_at(KNOTS).T, strict=True):
            motor["position"] = np.column_stack([KNOTS, positions])
    robot: dict[str, Any] = {"file": task.path, "joints": task.start, "motors": motors}
    robot |= {"base": "free", "position": [0, 0, task.height]} if task.height else {}
    scene = {"world": {"sleep": task.sleep}, "bodies": [{"shape": {"type": "plane"}}], "robots": [robot]}
    world = carom.World(scene, history=False)
    driven = world.robot()
    targets = task.targets()[:, [list(task.start).index(name) for name in driven.motors]]
    began = time.process_time()
    if task.is_planned:
        world.step(SECONDS)
    else:
        for target in targets:
            driven.set_targets(target)
            world.step(TICK)
    return time.process_time() - began, driven.positions[[driven.joints.index(name) for name in task.start]]


def mujoco_model(task: Task) -> Any:
    root = ElementTree.parse(task.path).getroot()
    for link in root.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
        # MuJoCo refuses the token inertia that Go1's first link has.
        for inertia in link.findall("inertial/inertia"):
            if len(set(inertia.attrib.values())) == 1:
                inertia.attrib.update(ixy="0", ixz="0", iyz="0")
    for mesh in root.iter("mesh"):
        mesh.set("filename", mesh.attrib["filename"].replace("package:/", str(SHARE)))
    ElementTree.SubElement(ElementTree.SubElement(root, "mujoco"), "compiler", strippath="false", balanceinertia="true")
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
    # The default integrator is unstable under these dampers, and this one costs about the same.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    base = spec.worldbody.first_body()
    if task.height:
        base.add_freejoint()
        base.pos = [0, 0, task.height]
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    else:
        # It would collide with the link that it carries, which Carom doesn't let it.
        spec.add_exclude(bodyname1="world", bodyname2=base.first_body().name)
    for name in task.start:
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=task.gains[0], kv=task.gains[1])
    return spec.compile()


def in_mujoco(task: Task) -> tuple[float, Floats]:
    model = mujoco_model(task)
    data, places = mujoco.MjData(model), [model.joint(name).qposadr[0] for name in task.start]
    data.qpos[places] = list(task.start.values())
    targets, steps = task.targets(), round(TICK / model.opt.timestep)
    began = time.process_time()
    for target in targets:
        data.ctrl = target
        mujoco.mj_step(model, data, steps)
    return time.process_time() - began, data.qpos[places]


def main() -> None:
    warnings.simplefilter("ignore", carom.SceneWarning)
    print("| Robot | Carom, ms | MuJoCo, ms | Carom / MuJoCo | Joints end apart by, rad |\n" + "|---" * 5 + "|")
    for task in TASKS:
        rounds = [(in_carom(task), in_mujoco(task)) for _ in range(ROUNDS)]
        ours, theirs = 1e3 * np.median([[a[0], b[0]] for a, b in rounds], axis=0) / SECONDS
        apart = np.abs(rounds[0][0][1] - rounds[0][1][1]).max()
        print(f"| {task.name} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} | {apart:.4f} |")


if __name__ == "__main__":
    main()
