"""The two programs that can install the packages: uv, which is quick, and pip.

uv does not read pip's settings. It is used only if it can be told all of those that matter.
"""

import ast
import os
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from course.install.environment import Environment
from course.install.steps import Steps

# pip's settings, and how uv is told each. An index's address may hold a password: it is no option.
_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
}
_OPTIONS = ("find-links", "constraint")
# These have no bearing on what is installed, or from where.
_IMMATERIAL = (
    "break-system-packages", "cache-dir", "config-file", "default-timeout",
    "disable-pip-version-check",
    "no-cache-dir", "no-color", "no-input", "progress-bar", "quiet", "require-virtualenv",
    "retries", "root-user-action", "timeout", "verbose",
)  # fmt: skip


@dataclass(frozen=True)
class Installer:
    environment: Environment
    steps: Steps
    settings: Mapping[str, str]  # the user's, for pip
    command: list[str]
    variables: Mapping[str, str] | None = None

    def install(self, title: str, *arguments: str) -> bool:
        return self.steps.run(title, [*self.command, *arguments], self.variables)


def installers(environment: Environment, steps: Steps) -> Iterator[Installer]:
    """Those to try, in turn."""
    settings = pip_settings(environment)
    options = ["--no-compile", "--no-input", "--prefer-binary", "--disable-pip-version-check"]
    pip = Installer(
        environment, steps, settings, [str(environment.python), "-m", "pip", "install", *options]
    )
    suits_uv = settings.keys() <= {*_VARIABLES, *_OPTIONS, *_IMMATERIAL}
    if suits_uv and pip.install(
        "Fetching the installer, uv", "--constraint", "constraints.txt", "uv"
    ):
        yield _uv(environment, steps, settings)
        print("  Trying again with pip, which is slower.", flush=True)
    yield pip


def pip_settings(environment: Environment) -> dict[str, str]:
    """What `pip install` would take from pip's files and variables."""
    listing = subprocess.run(
        [str(environment.python), "-m", "pip", "config", "list"],
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "PIP_QUIET": "0"},
        capture_output=True,
        encoding="utf-8",
    ).stdout
    entries = [line.split("=", 1) for line in listing.splitlines() if "=" in line]
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # each overrides those before it
        for key, value in entries
        if key.startswith(section)
    }


def _uv(environment: Environment, steps: Steps, settings: Mapping[str, str]) -> Installer:
    python = str(environment.python)
    command = [
        python, "-m", "uv", "pip", "install", "--python", python, "--no-config", "--system-certs",
        "--cache-dir", str(environment.downloads / "uv"), "--only-binary", ":all:",
        "--index-strategy", "unsafe-best-match",  # pip's rule: all indexes count alike
    ]  # fmt: skip
    command += [f"--{name}={each}" for name in _OPTIONS for each in settings.get(name, "").split()]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    for name, variable in _VARIABLES.items():
        if value := settings.get(name):
            variables[variable] = " ".join(value.split())
    return Installer(environment, steps, settings, command, variables)
