"""Writing SVG. Names come from users' component files, so all text is escaped."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape

INK, SERIF = "#2b2620", "Georgia, 'DejaVu Serif', serif"
Box = tuple[float, float, float, float, float]  # left, top, width, height, and the radius of the corners


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """An element. `content` is markup, `font_size` stands for font-size, and `class_` for class."""
    return f"<{name}{''.join(map(_attribute, attributes, attributes.values()))}>{content}</{name}>"


@lru_cache(maxsize=20_000, typed=True)  # a picture is drawn for every click, and is much like the last
def _attribute(key: str, value: object) -> str:
    shown = f"{value:.1f}" if isinstance(value, float) else escape(str(value))
    return f' {key.rstrip("_").replace("_", "-")}="{shown}"'


def text(words: object, x: float, y: float, size: float, **style: object) -> str:
    return tag("text", escape(str(words)), x=x, y=y, font_size=size, **{"text_anchor": "middle", "fill": INK, **style})


def mark(
    actions: Iterable[int], box: Box, content: str = "", preview: str = "", *, asks: bool = False, again: bool = False
) -> str:
    """What a person may click to choose among these actions; nothing if there are none. It shows only at a table.

    `content` is for a choice that has no piece to stand for it, and `preview` shows while the choice is pointed at.
    One that `asks` opens a menu even for a single action, whose cost the piece does not show. One that is meant to be
    clicked `again`, just after the click that brought it, takes the second half of a double click.
    """
    if not (numbers := " ".join(map(str, sorted(actions)))):
        return ""
    x, y, width, height, rounding = box
    if preview:
        content += tag("g", preview, class_="preview")
    outline = tag("rect", x=x, y=y, width=width, height=height, rx=rounding, class_="mark")
    manners = {name: "" for name, holds in (("data_asks", asks), ("data_again", again)) if holds}
    return tag("g", content + outline, data_moves=numbers, display="none", **manners)


def chip(actions: Iterable[int], words: str, x: float, y: float, size: float = 14) -> str:
    """A word to click, centred there."""
    width, height = chip_width(words, size), 1.8 * size
    box = x - width / 2, y - height / 2, width, height, height / 2
    back = tag("rect", x=box[0], y=box[1], width=width, height=height, rx=box[4], fill="#fff")
    return mark(actions, box, back + text(words, x, y + 0.35 * size, size))


def chip_width(words: str, size: float) -> float:
    return (0.58 * len(words) + 1.3) * size


def around(x: float, y: float, radius: float) -> Box:
    return x - radius, y - radius, 2 * radius, 2 * radius, radius


def picture(title: str, parts: Iterable[str], width: int, height: int, font: str = SERIF) -> str:
    return tag(
        "svg",
        "\n".join([tag("title", escape(title)), *parts]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        style="max-width:100%;height:auto",
        role="img",
        font_family=font,
    )
