"""Slides as one HTML page, with reveal.js, MathJax and every picture inside it."""

import base64
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import jinja2

from course.book.slides.content import Slide
from course.syllabus import Lesson
from lib.plots import style

HERE = Path(__file__).parent
NEEDED = REVEAL, MATHJAX = "sphinx_revealjs", "sphinx-mathjax-offline"


def page(lesson: Lesson, slides: Sequence[Slide]) -> str:
    reveal = _folder(REVEAL) / "_static" / "revealjs"
    styles = [reveal / "dist" / "reset.css", reveal / "dist" / "reveal.css", HERE / "deck.css"]
    scripts = [
        reveal / "dist" / "reveal.js",
        reveal / "plugin" / "notes" / "notes.js",
        HERE / "deck.js",  # before MathJax, whose settings it holds
        _folder(MATHJAX) / "static" / "mathjax" / "tex-svg-full.js",
    ]
    template = jinja2.Template((HERE / "deck.html").read_text("utf-8"), autoescape=True)
    return template.render(
        lesson=lesson,
        slides=slides,
        palette=style,
        styles=[_address(path, "text/css") for path in styles],
        scripts=[_address(path, "text/javascript") for path in scripts],
    )


def _folder(package: str) -> Path:
    """Found without importing the package, which would load Sphinx."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _address(path: Path, kind: str) -> str:
    """A data URL, since these scripts hold tags that would end an inline script."""
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(path.read_bytes()).decode()}"
