"""Find what would make a diagram hard to read."""

from collections.abc import Iterator
from itertools import combinations

from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path

from course.diagrams.drawing import FONT_SIZES, FULL_WIDTH, Diagram


def faults(diagram: Diagram) -> Iterator[str]:
    sheet, page = diagram.sheet, diagram.figure.bbox.padded(1)
    texts = [text for text in sheet.texts if text.get_text().strip()]
    extents = {text: text.get_window_extent().padded(-1.5) for text in texts}
    marks: list[Line2D | Patch] = [*sheet.lines, *sheet.patches]
    paths = [mark.get_transform().transform_path(mark.get_path()) for mark in marks]
    strokes = [
        Path(piece)
        for mark, path in zip(marks, paths, strict=True)
        if mark.get_linewidth()
        for piece in path.to_polygons(closed_only=False)
    ]
    shrinkage = min(1, FULL_WIDTH / diagram.width)
    for text, extent in extents.items():
        name = f"'{text.get_text()}'"
        if page.count_contains(extent.corners()) < 4:
            yield f"the text {name} leaves the picture"
        if float(text.get_fontsize()) * shrinkage < FONT_SIZES["small"]:
            yield f"the text {name} is too small on a page that is {FULL_WIDTH} units wide"
        is_crossed = any(stroke.intersects_bbox(extent, filled=False) for stroke in strokes)
        if is_crossed and not text.get_bbox_patch():
            yield f"a line crosses the text {name}"
    for first, second in combinations(texts, 2):
        if extents[first].overlaps(extents[second]):
            yield f"the text '{first.get_text()}' overlaps '{second.get_text()}'"
    for path in paths:
        if page.count_contains(path.get_extents().corners()) < 4:
            x, y = sheet.transData.inverted().transform(path.vertices)[0]
            yield f"the line or shape that starts at ({x:.1f}, {y:.1f}) leaves the picture"
