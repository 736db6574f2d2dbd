"""Pool, snooker and carom tables, played shot by shot, with their rules and a bot.

The origin is the middle of the cloth, and x runs from the head of the table to its foot. Units are SI, but a shot's
angles are in degrees. The keys are those of a scene's `[table]`, `[[balls]]`, `[shot]` and `[game]`.
"""

from carom._game import Bot, Game, Plan
from carom._position import CueClearance, Pocket, Position
from carom._records import Incident, Outcome, Pot
from carom._shots import Shots

__all__ = ["Bot", "CueClearance", "Game", "Incident", "Outcome", "Plan", "Pocket", "Position", "Pot", "Shots"]
