"""The layout as a picture for a small panel: the status in a strip, and the newest rows under it."""

from collections import deque
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from sylcap.display.layout import LABELS, Layout, wrap
from sylcap.events import Event

_FONTS = Path(__file__).parents[1] / "web/static"
_ROW_PITCH = 1.16  # of the font's size: room for the accents on capitals


def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FONTS / f"atkinson-{name}.woff2", size, layout_engine=ImageFont.Layout.BASIC)


class Picture:
    def __init__(self, size: tuple[int, int], mode: str) -> None:
        self._size, self._mode, self.layout = size, mode, Layout(kept=0)
        large = size[1] > 64
        self._font, self._small = (
            (_font("bold", 29), _font("bold", 21)) if large else (_font("regular", 15), _font("regular", 12))
        )
        self._strip, self._pitch = int(self._small.size * 1.15), round(self._font.size * _ROW_PITCH)
        self._settled = deque[tuple[str, bool]](maxlen=(size[1] - self._strip) // self._pitch)
        self._settled_count = self._top = 0
        self._fits = lru_cache(64)(lambda row: self._font.getlength(row, "1" if mode == "1" else "") <= size[0])
        self._row = lru_cache(16)(self._render_row)

    def take(self, event: Event) -> None:
        if line := self.layout.take(event):
            rows = wrap(line.text, self._fits)
            self._settled.extend((row, line.notice) for row in rows)
            self._settled_count += len(rows)

    def rows(self) -> tuple[tuple[str, bool], ...]:
        """What is in view. When the open line gets shorter, the rows above it do not slide back down."""
        rows = [*self._settled, *((row, False) for row in wrap(self.layout.open, self._fits))]
        total = self._settled_count + len(rows) - len(self._settled)
        self._top = max(0, min(max(self._top, total - (self._settled.maxlen or 0)), total - 1))
        return tuple(rows[len(rows) - (total - self._top) :])

    def strip(self) -> tuple[str, bool, bool]:
        """Its label, whether it is an alarm, and whether power is low."""
        if not (status := self.layout.status):
            return "Starting", False, False
        return status.say(LABELS[status.state]), self.layout.alarming(), status.low_power

    def _render_row(self, text: str) -> Image.Image:
        mask = Image.new("1" if self._mode == "1" else "L", (self._size[0], self._pitch + 2))
        ImageDraw.Draw(mask).text((0, round(0.8 * self._pitch)), text, "white", self._font, anchor="ls")
        return mask

    def draw(self, strip: tuple[str, bool, bool], rows: tuple[tuple[str, bool], ...]) -> Image.Image:
        (label, alarming, low_power), width, height = strip, self._size[0], self._strip
        pen = ImageDraw.Draw(image := Image.new(self._mode, self._size))
        accent = "white" if self._mode == "1" else "yellow"
        ink = "black" if alarming else accent
        pen.rectangle((0, 0 if alarming else height - 1, width, height - 1), accent)
        pen.text((2, round(0.76 * height)), label, ink, self._small, anchor="ls")
        if low_power:  # an almost empty battery
            left, top, bottom = width - 2 * height, height // 5, height - 2 - height // 6
            pen.rectangle((left, top, width - 5, bottom), outline=ink, width=height // 12)
            pen.rectangle((left, top, left + height // 4, bottom), ink)
            pen.rectangle((width - 5, top + height // 5, width - 3, bottom - height // 5), ink)
        for index, (text, notice) in enumerate(rows):
            image.paste(accent if notice else "white", (0, height + index * self._pitch), self._row(text))
        return image

    def draw_code(self, matrix: tuple[bytes, ...], label: str) -> Image.Image:
        """A QR code, dark on light as scanners want it, with `label` in the room that is left."""
        (width, height), side = self._size, len(matrix)
        box = height if width > height else height - self._strip
        scale = max(1, (box - 4) // side)
        code = Image.frombytes("L", (side, side), bytes(255 * (not dark) for row in matrix for dark in row))
        pen = ImageDraw.Draw(image := Image.new(self._mode, self._size))
        area = box + 2 * scale if width > height else width
        pen.rectangle((0, 0, area - 1, box - 1), "white")
        corner = ((area - side * scale) // 2, (box - side * scale) // 2)
        image.paste(code.resize((side * scale,) * 2, Image.Resampling.NEAREST).convert(self._mode), corner)
        place = (area + 2, 2) if width > height else (2, box)
        rows = wrap(label, lambda row: self._small.getlength(row) <= width - place[0])
        pen.multiline_text(place, "\n".join(rows), "white", self._small)
        return image
