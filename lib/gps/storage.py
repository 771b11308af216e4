"""Policies in files: NumPy's .npz archives of plain arrays, which cannot hold code."""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from lib._support import resources
from lib._support.files import write_atomically
from lib.gps.policy import Policy

VERSIONS = (1, 2)  # in format 1, `limit` is one number; in format 2, each control's low and high


def save_policy(policy: Policy, path: str | os.PathLike[str]) -> None:
    """Write exactly this path. An interruption leaves the former file, or none."""
    arrays: dict[str, Any] = {
        "policy_format": 2 if isinstance(policy.limit, tuple) else 1,
        "system": policy.system,
        "limit": policy.limit,
        "notes": json.dumps(dict(policy.notes)),
        "covariance": policy.covariance,
    }
    for index, (W, b) in enumerate(zip(policy.weights, policy.biases, strict=True)):
        arrays |= {f"weights_{index}": W, f"biases_{index}": b}
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_atomically(Path(path).expanduser(), content.getvalue())


def load_policy(source: str | os.PathLike[str], *, system: str | None = None) -> Policy:
    """A task's shipped policy, by the task's name, or the policy in a file.

    With `system`, such as "walker", a policy for any other is refused.
    """
    path = _locate(source)
    content = io.BytesIO(path.read_bytes())
    if not zipfile.is_zipfile(content):
        raise ValueError(f"{path} is cut off, or is not a policy file")
    try:
        if damaged := zipfile.ZipFile(content).testzip():
            raise ValueError(f"its {damaged} is damaged")
        content.seek(0)
        with np.load(content, allow_pickle=False) as archive:
            policy = _policy_in(archive)
    except KeyError as error:
        raise ValueError(f"{path} is not a policy file: {error.args[0]}") from None
    except (ValueError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} cannot be read as a policy: {error}") from None
    if system is not None and policy.system != system:
        raise ValueError(f"{path} is a policy for the {policy.system}, not for the {system}")
    return policy


def _locate(source: str | os.PathLike[str]) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"source must be a task's name or a file's path, got {source!r:.60}")
    shipped = {path.stem: path for path in resources.find("assets", "policies").glob("*.npz")}
    if isinstance(source, str) and source in shipped:
        return shipped[source]
    if not (path := Path(source).expanduser()).is_file():
        raise FileNotFoundError(
            f"there is no policy file at {path.absolute()}, "
            f"and the shipped policies are {', '.join(sorted(shipped))}"
        )
    return path


def _policy_in(archive: Any) -> Policy:
    if (version := archive["policy_format"].item()) not in VERSIONS:
        known = " and ".join(map(str, VERSIONS))
        raise ValueError(f"its format is {version}, and this version of the course reads {known}")
    counts = (
        sum(name.startswith(kind) for name in archive.files) for kind in ("weights_", "biases_")
    )
    layers = range(max(counts))
    return Policy(
        tuple(archive[f"weights_{index}"] for index in layers),
        tuple(archive[f"biases_{index}"] for index in layers),
        archive["covariance"],
        system=str(archive["system"]),
        limit=float(archive["limit"].item()) if version == 1 else tuple(archive["limit"]),
        notes=dict(json.loads(str(archive["notes"]))),
    )
