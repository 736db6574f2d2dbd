"""A 3D rigid-body engine with continuous collision: nothing passes through anything.

    >>> import carom
    >>> ball = {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0, 2]}
    >>> result = carom.run({"bodies": [{"shape": {"type": "plane"}}, ball]})
    >>> result.bodies["ball"].state
    'resting'

Units are SI, z is up, and quaternions are x, y, z, w.
"""

from carom import billiards, ccd
from carom._batch import Rows, SavedRows, batch
from carom._contact import Clearance, Contact, Contacts, Miss, contact
from carom._errors import Error, InputError, RunError, SceneWarning
from carom._fit import Fit, FittedCase, fit
from carom._forces import ContactForces, Joints, JointState, JointTrajectory
from carom._hits import Nearest, Place, RayHit, RayHits, ShapeHit, Slide, Trace
from carom._hook import Meeting
from carom._mesh import Mesh
from carom._native import VERSION as _VERSION
from carom._path import PathChecker, PathHit, PathHits, Separation, Separations
from carom._plot import Picture, Plot
from carom._query import Query, Shape
from carom._records import Bodies, BodyState, BodyStates, Event, LinkStates, Overlap, Touch, Trajectory
from carom._robot import Robot, Robots
from carom._run import Result, run
from carom._scene import Scene
from carom._world import World
from carom._worlds import Worlds

__version__: str = _VERSION

__all__ = [
    "Bodies",
    "BodyState",
    "BodyStates",
    "Clearance",
    "Contact",
    "ContactForces",
    "Contacts",
    "Error",
    "Event",
    "Fit",
    "FittedCase",
    "InputError",
    "JointState",
    "JointTrajectory",
    "Joints",
    "LinkStates",
    "Meeting",
    "Mesh",
    "Miss",
    "Nearest",
    "Overlap",
    "PathChecker",
    "PathHit",
    "PathHits",
    "Picture",
    "Place",
    "Plot",
    "Query",
    "RayHit",
    "RayHits",
    "Result",
    "Robot",
    "Robots",
    "Rows",
    "RunError",
    "SavedRows",
    "Scene",
    "SceneWarning",
    "Separation",
    "Separations",
    "Shape",
    "ShapeHit",
    "Slide",
    "Touch",
    "Trace",
    "Trajectory",
    "World",
    "Worlds",
    "batch",
    "billiards",
    "ccd",
    "contact",
    "fit",
    "run",
]
