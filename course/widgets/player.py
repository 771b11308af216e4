"""A clip with a pause button and a scrubber."""

from html import escape
from pathlib import Path

from lib.plots.clip import Clip

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class Player(Clip):
    """Plain HTML, so it plays with no kernel.

    The controls come from the image's `onload`, which also runs inside an `ipywidgets.HTML`, where
    a script would not. In an untrusted notebook Jupyter strips it, and the image plays alone.
    """

    def __init__(self, clip: Clip) -> None:
        if not isinstance(clip, Clip):
            raise TypeError(f"clip must be a Clip, got {type(clip).__name__}")
        super().__init__(clip.svg, clip.duration)

    def _repr_html_(self) -> str:
        script = escape(f"{_SCRIPT}addControls(this, {self.duration:g})")
        return f'<div><img alt="An animation" src="{self.address}" onload="{script}"></div>'
