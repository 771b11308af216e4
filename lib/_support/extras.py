"""Import a package that is an optional extra."""

from typing import Any


def import_gymnasium() -> Any:
    try:
        import gymnasium
        import imageio  # noqa: F401  (its MuJoCo environments do not load without it)
    except ImportError as error:
        raise ImportError(
            f"{error.name} is not installed. Run: python -m pip install 'gymnasium[mujoco]'"
        ) from None
    return gymnasium
