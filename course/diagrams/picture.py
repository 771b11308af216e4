"""A drawn diagram as a small, sharp PNG file."""

import io

from PIL import Image, PngImagePlugin

from course.diagrams.drawing import Diagram


def png(diagram: Diagram, notes: dict[str, str]) -> bytes:
    picture = Image.frombytes(
        "RGBA", diagram.canvas.get_width_height(), bytes(diagram.canvas.buffer_rgba())
    ).convert("RGB")
    chunks = PngImagePlugin.PngInfo()
    for key, value in notes.items():
        chunks.add_text(key, value)
    file = io.BytesIO()
    few_colours = picture.quantize(96, Image.Quantize.MEDIANCUT)
    few_colours.save(file, "png", optimize=True, pnginfo=chunks)
    return file.getvalue()
