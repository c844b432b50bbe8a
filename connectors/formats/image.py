"""Scans, photographs and screenshots, through OCR."""

from pathlib import Path

from ...core.documents import Block, Document, ReadOptions
from ...core.errors import Unreadable
from . import ocr

# Narrower than this both ways, it is an icon.
MIN_PIXELS = 130


def read(path: Path, options: ReadOptions) -> Document:
    if not ocr.installed():
        raise Unreadable(f"It is a scan or a picture. {ocr.HOW}")
    from PIL import Image, ImageOps

    blocks: list[Block] = []
    with path.open("rb") as file:
        try:
            picture = Image.open(file, formats=("PNG", "JPEG", "TIFF", "WEBP", "BMP"))
            pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
            ocr.check_pages(pages)
            for page in range(pages if max(picture.size) >= MIN_PIXELS else 0):
                picture.seek(page)
                upright = ImageOps.exif_transpose(picture).convert("RGBA")
                on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
                blocks += ocr.read_picture(on_white.convert("RGB"), page + 1 if pages > 1 else None)
        except Image.DecompressionBombError as error:
            raise Unreadable(f"It is too large ({error}). Save it at a lower resolution.") from error
        except OSError as error:
            raise Unreadable("It is damaged, or is not a picture. Save it again as PNG or JPEG.") from error
    if not blocks:
        raise Unreadable("It is a picture in which OCR finds no text.")
    return Document(blocks=tuple(blocks), notes=("Read by OCR, which can mistake a character.",))
