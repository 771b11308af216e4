"""A drawn diagram as a small, sharp PNG file."""

import io

from PIL import ExifTags, Image, PngImagePlugin

from course.diagrams.drawing import DENSITY, Diagram


def png(diagram: Diagram, notes: dict[str, str]) -> bytes:
    picture = Image.frombytes(
        "RGBA", diagram.canvas.get_width_height(), bytes(diagram.canvas.buffer_rgba())
    ).convert("RGB")
    chunks = PngImagePlugin.PngInfo()
    for key, value in notes.items():
        chunks.add_text(key, value)
    file = io.BytesIO()
    few_colours = picture.quantize(96, Image.Quantize.MEDIANCUT)
    few_colours.save(file, "png", optimize=True, pnginfo=chunks, exif=_page_size(picture))
    return file.getvalue()


def _page_size(picture: Image.Image) -> Image.Exif:
    """Markdown cannot size a picture, but a browser may take its size from these tags."""
    exif, tag = Image.Exif(), ExifTags.Base
    exif[tag.XResolution] = exif[tag.YResolution] = 72 * DENSITY
    exif[tag.ResolutionUnit] = 2  # inches
    exif[ExifTags.IFD.Exif] = {
        tag.ExifImageWidth: round(picture.width / DENSITY),
        tag.ExifImageHeight: round(picture.height / DENSITY),
    }
    return exif
