"""Makes one of the site's pages work with no server: its links relative, its dead controls gone."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

_NEEDS_A_SERVER = (
    "[data-needs-server], form[method=post], .tick, .tray, .picker, button, "
    ".popover:has(input, select), input:not([type=search]), select:not([data-applies]), "
    "form[action='/compare/'] select"
)


@dataclass(frozen=True)
class Link:
    url: str
    # What a browser should call the file, if it is one to save.
    download_as: str = ""


# From an address, as a page writes it, to its exported file. None if it has none.
Finder = Callable[[str], Link | None]


def as_static(page: bytes, address: str, find: Finder) -> str:
    document = LexborHTMLParser(page)
    while node := document.css_first(_NEEDS_A_SERVER):
        node.decompose()
    for search in document.css("form:not(:has(tr.entry)) input[type=search]"):
        search.decompose()
    for menu in document.css("select"):
        _point_menu(menu, address, find)
    for form in document.css("form"):
        del form.attrs["action"]
    for anchor in document.css("a[href^='/'], a[href^='?']"):
        _point_anchor(anchor, find)
    for name in ("href", "src"):
        for node in document.css(f"link[{name}^='/'], script[{name}^='/'], img[{name}^='/']"):
            link = find(node.attrs[name] or "")
            node.attrs[name] = link.url if link else ""
    for figure in document.css("script[type='application/json']"):
        _point_chart(figure, find)
    return document.html or ""


def _point_anchor(anchor: LexborNode, find: Finder) -> None:
    if link := find(anchor.attrs["href"] or ""):
        anchor.attrs["href"] = link.url
        if link.download_as:
            anchor.attrs["download"] = link.download_as
    elif anchor.css_matches(".button") or _is_in_a_list_of_links(anchor):
        anchor.decompose()
    else:
        anchor.unwrap()


def _is_in_a_list_of_links(anchor: LexborNode) -> bool:
    assert anchor.parent
    classes = (anchor.parent.attrs.get("class") or "").split()
    return not {"sections", "tabs", "actions", "links"}.isdisjoint(classes)


def _point_menu(menu: LexborNode, address: str, find: Finder) -> None:
    """Give each choice its file as its value, which export.js goes to."""
    name, here = menu.attrs["name"] or "", urlsplit(address)
    # Another benchmark has other columns, topics and values of k.
    others = (
        [] if name == "benchmark" else [pair for pair in parse_qsl(here.query) if pair[0] != name]
    )
    for option in menu.css("option"):
        query = urlencode([*others, (name, option.attrs.get("value") or "")])
        if link := find(f"{here.path}?{query}"):
            option.attrs["value"] = link.url
        else:
            option.decompose()
    for empty in menu.css("optgroup:not(:has(option))"):
        empty.decompose()


def _point_chart(script: LexborNode, find: Finder) -> None:
    def pointed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(pointed, value))
        link = find(value) if isinstance(value, str) and value.startswith("/") else None
        return link and link.url

    def with_links(record: dict[str, Any]) -> dict[str, Any]:
        return record | {
            name: pointed(record[name]) for name in record.keys() & {"customdata", "links"}
        }

    figure = json.loads(script.text(), object_hook=with_links)
    assert script.child
    # A model's name may hold "</script>".
    script.child.replace_with(json.dumps(figure, separators=(",", ":")).replace("<", r"\u003C"))
