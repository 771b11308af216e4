"""One progress bar, for notebooks and terminals."""

import io
import sys
from collections.abc import Iterable
from html import escape
from typing import Any

from tqdm import tqdm


def in_kernel() -> bool:
    """Whether this code runs in a notebook's kernel."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressBar(tqdm):
    """A tqdm bar that leaves nothing behind, however its loop ends.

    In a notebook it is plain HTML, since a saved widget reopens as an error.
    Elsewhere it shows only on a terminal.
    """

    _output: Any = None

    def __init__(
        self,
        iterable: Iterable[Any] | None = None,
        label: str = "",
        *,
        total: int | None = None,
        done: int = 0,
        shown: bool = True,
    ) -> None:
        self._in_notebook = in_kernel()
        options: dict[str, Any] = {"disable": None if shown else True}
        if self._in_notebook:  # tqdm's own cursor movements go nowhere
            options = {"disable": not shown, "file": io.StringIO(), "mininterval": 0.2}
        super().__init__(iterable, label, total, leave=False, initial=done, miniters=1, **options)

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if not self._in_notebook:
            return super().display(msg, pos)
        from IPython.display import display

        text = html = ""
        if msg != "":  # tqdm clears a bar with an empty message
            text = self.format_meter(**self.format_dict | {"bar_format": self._wording()})
            share = f' value="{self.n}" max="{self.total}"' if self.total else ""
            html = f'<progress{share} style="vertical-align: middle"></progress> {escape(text)}'
        data = {"text/plain": text, "text/html": html}
        if self._output is None:
            self._output = display(data, raw=True, display_id=True)
        else:
            self._output.update(data, raw=True)
        return True

    def _wording(self) -> str:
        label = "{desc}: " if self.desc else ""
        count = "{n_fmt} of {total_fmt}" if self.total else "{n_fmt}"
        left = ", {remaining} left" if self.total and self.n > self.initial else ""
        return label + count + left + "{postfix}"
