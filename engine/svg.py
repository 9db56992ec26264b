"""Writing SVG. Names come from users' component files, so all text is escaped."""

from collections.abc import Iterable
from html import escape

INK = "#2b2620"


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """An element. `content` is markup, and `font_size` stands for font-size."""
    values = {key: f"{value:.1f}" if isinstance(value, float) else str(value) for key, value in attributes.items()}
    listed = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in values.items())
    return f"<{name}{listed}>{content}</{name}>"


def text(words: object, x: float, y: float, size: float, **style: object) -> str:
    return tag("text", escape(str(words)), x=x, y=y, font_size=size, **{"text_anchor": "middle", "fill": INK, **style})


def picture(title: str, parts: Iterable[str], width: int, height: int) -> str:
    return tag(
        "svg",
        "\n".join([tag("title", escape(title)), *parts]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        style="max-width:100%;height:auto",
        role="img",
        font_family="Georgia, 'DejaVu Serif', serif",
    )
