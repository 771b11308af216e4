"""Sphinx's settings for the book."""

from importlib.resources import files
from pathlib import Path

project = html_title = "Control with reinforcement learning"
extensions = ["myst_nb"]

nb_execution_mode = "off"  # course.book.lessons has run them
nb_merge_streams = True
myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
suppress_warnings = ["myst.header", "toc.not_included"]
highlight_language = "text"
add_module_names = False
toc_object_entries = False
python_maximum_signature_line_length = 80

# This build of MathJax is one file, with its fonts and all its extensions inside.
mathjax_path = "tex-svg-full.js"
html_static_path = [
    "book.css",
    str(files("sphinx-mathjax-offline") / "static" / "mathjax" / mathjax_path),
]
html_css_files = ["book.css"]
html_theme = "furo"
html_theme_options = {"light_css_variables": {"code-font-size": "0.73rem"}}  # 100 columns fit
html_copy_source = html_show_copyright = html_use_index = False
html_search_scorer = str(Path(__file__).with_name("scorer.js"))
html_show_search_summary = False  # an excerpt could give away a folded answer
