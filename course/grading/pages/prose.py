"""Markdown with formulas, as HTML that needs no network and can do nothing but be read."""

import functools
import html
import re
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_FORMULA_CHARACTERS = 2000

# Only these attributes pass, since TeX can ask for links and styles too.
_ATTRIBUTES = (
    "display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "accentunder",
    "largeop", "movablelimits", "linethickness", "columnalign", "minsize", "maxsize", "width",
)  # fmt: skip
_MACRO = re.compile(r"\\((re)?new(command|environment)|def|let|DeclareMathOperator)\b")


def render(text: str) -> Markup:
    """A student's or a marker's text. Tags, links and images are shown as they were typed."""
    return Markup(_parser(trusted=False).render(text))


@functools.cache
def render_lesson(text: str) -> str:
    return _parser(trusted=True).render(text)


@functools.cache
def _parser(*, trusted: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": trusted}).enable("table")
    if not trusted:
        parser.disable(["link", "image", "autolink", "reference"])
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    parser.use(amsmath_plugin)
    for token in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(token, _render_formula)
    return parser


def _render_formula(_: Any, tokens: Any, index: int, *__: Any) -> str:
    tex, is_inline = tokens[index].content, tokens[index].type == "math_inline"
    tex = re.sub(r"{(aligned|gathered|gather\*?)}", "{align*}", tex)  # the converter lacks those
    try:
        # A macro that calls itself twice would take for ever to expand.
        if len(tex) <= MAX_FORMULA_CHARACTERS and not _MACRO.search(tex):
            return _mathml(convert_to_element(tex, display="inline" if is_inline else "block"))
    except Exception:  # the converter has no common base for its errors
        pass
    return f"<code>{html.escape(tex)}</code>"


def _mathml(element: Element) -> str:
    """The converter's own serialiser does not escape the text of \\text{...}."""

    def escaped(text: str | None) -> str:
        return html.escape(html.unescape(text or ""))

    kept = [name for name in _ATTRIBUTES if name in element.attrib]
    attributes = "".join(f' {name}="{escaped(element.attrib[name])}"' for name in kept)
    inside = escaped(element.text) + "".join(map(_mathml, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"
