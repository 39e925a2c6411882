"""Index pages of web servers: nginx's columns, Apache's tables, and the older lists of Wikimedia."""

import html
import re
from urllib.parse import unquote, urljoin, urlsplit

from wiki_attention.sources.source import ListedSize, Listing

# A link, and the rest of its row.
_ROW = re.compile(r"""<a\s[^<>]*?href=["']([^"'<>]+)["'][^<>]*>[^<]*</a>((?:(?!<a\s|</tr|</li)[^\n])*)""", re.I)
_TAG = re.compile(r"<[^<>]*>")
_SIZE = re.compile(r"(?<![\w:.-])(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])i?B?|B|bytes)?(?![\w:.-])", re.I | re.A)


def parse_listing(page: str, url: str) -> Listing:
    """Read the entries of the folder at `url`. Names come from the links, because their text may be shortened."""
    folder = unquote(urlsplit(url).path)
    listing: Listing = {}
    for link, rest in _ROW.findall(page):
        try:
            path = unquote(urlsplit(urljoin(url, html.unescape(link))).path)
        except ValueError:
            continue
        name = path.removeprefix(folder).removesuffix("/")
        # Callers make files of these names, so none may lead out of a folder.
        if path.startswith(folder) and name.strip(".") and not re.search(r"[/\\:\x00-\x1f]", name):
            listing[name] = listing.get(name) or _size(rest)
    return dict(sorted(listing.items()))


def _size(row: str) -> ListedSize | None:
    sizes = _SIZE.findall(html.unescape(_TAG.sub(" ", row)))
    if not sizes:
        return None
    number, unit = sizes[-1]
    return ListedSize(round(float(number) * 1024 ** " KMGT".index(unit.upper() or " ")), not unit)
