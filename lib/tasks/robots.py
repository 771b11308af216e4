"""The robots' tasks, by name."""

from lib.tasks.swimming import SWIMMER
from lib.tasks.walking import PUSHES, ROUGH, TERRAIN, WALKER

TASKS = {task.name: task for task in (SWIMMER, WALKER, TERRAIN, PUSHES, ROUGH)}
