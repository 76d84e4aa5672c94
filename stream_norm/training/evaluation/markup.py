"""HTML in which every plain string is escaped, so that a post cannot become markup."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    """A string that is HTML already."""


def element(name: str, *children: object, **attributes: object) -> Markup:
    """An attribute's underscores become hyphens, and one at the end is dropped: `class_`, `text_anchor`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items()
    )
    content = "".join(child if isinstance(child, Markup) else escape(str(child)) for child in children)
    return Markup(f"<{name}{written}>{content}</{name}>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> Markup:
    """The columns after the first `text_columns` hold numbers."""

    def row(cell: str, values: Sequence[object]) -> Markup:
        kinds = ["text"] * text_columns + ["number"] * (len(values) - text_columns)
        return element(
            "tr", *(element(cell, value, class_=kind) for value, kind in zip(values, kinds, strict=True))
        )

    body = [row("td", values) for values in rows]
    if not body:
        return element("p", "None.")
    return element("div", element("table", row("th", headings), *body), class_="scroll")
