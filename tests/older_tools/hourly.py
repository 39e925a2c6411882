"""Hourly files written by hand, and a plain count of them that shares no code with the product."""

import gzip
import re
import unicodedata
from collections import Counter
from datetime import datetime, timedelta
from urllib.parse import unquote_to_bytes


def put(folder, name, *lines):
    """`name` may be just the time, as `20120101-010000`."""
    path = folder / (f"pagecounts-{name}.gz" if name[0].isdigit() else name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
    path.write_bytes(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)
    return path


def put_day(folder, day, *lines, hours=range(1, 25), kind="pagecounts", dataset=None):
    """With `dataset`, `folder` is a source's root."""
    paths = []
    for end in (datetime.fromisoformat(day) + timedelta(hours=hour) for hour in hours):
        place = folder / f"other/{dataset}/{end:%Y/%Y-%m}" if dataset else folder
        paths.append(put(place, f"{kind}-{end:%Y%m%d-%H}0000.gz", *lines))
    return paths


def cut(path):
    path.write_bytes(path.read_bytes()[:-12])
    return path


def lines_of(path):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode().split("\n")[:-1]


def plain_title(logged):
    """For titles without `%u` escapes."""
    raw = unquote_to_bytes(logged)
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("latin-1")
    text = re.sub("[\u200e\u200f\u202a-\u202e]", "", text.partition("#")[0])
    text = (
        re.sub("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+", "_", text).lstrip(":_").rstrip("_")
    )
    text = unicodedata.normalize("NFC", re.sub("[\x00-\x1f]", "\ufffd", text)) or "-"
    return (text[0].upper() if len(text[0].upper()) == 1 else text[0]) + text[1:]


def plain_count(paths):
    """English Wikipedia's views by true day and logged title."""
    views = Counter()
    for path in paths:
        day = (datetime.strptime(path.name[11:22], "%Y%m%d-%H") - timedelta(hours=1)).date().isoformat()
        for line in gzip.decompress(path.read_bytes()).splitlines():
            code, title, count, _ = line.split(b" ")
            if code == b"en":
                views[day, title] += int(count)
    return views
