"""Writing a first config."""

from pathlib import Path
from typing import Any

import yaml

from wiki_attention.base.atomic import atomic_path, real_path
from wiki_attention.base.dates import DateLike, today
from wiki_attention.base.errors import UsageError
from wiki_attention.base.user_frame import is_frame
from wiki_attention.config import WIKIMEDIA, config_from

_TEMPLATE = """\
project: {project}
source: {source}   # or a mirror, or a folder laid out like it
{contact}   # an e-mail address or URL; Wikimedia asks that downloads name one
{themes}   # left out: the 12 built-in themes
# method: walk   # themes by the category walk alone, without the editors' examples

pageviews:
  agent: user   # [user, automated] has no step on 2020-04-29, when the two were split
  start_date: {start}
  end_date: {end}   # a date, or latest

snapshot:
  wiki: {wiki}
  dump_date: latest   # pinned by the first run; `snapshot --refresh` moves it
  # links: false   # leaves out the page links that stories use, which are 7 GB of English Wikipedia's dumps
"""


def write_config(
    path: Path,
    *,
    project: str = "en.wikipedia",
    source: str | None = None,
    start: DateLike | None = None,
    end: DateLike | None = None,
    contact: str | None = None,
    themes: str | None = None,
) -> None:
    if real_path(path).exists():
        raise UsageError(f"{path} already exists; edit it, or name another file with --config")
    if is_frame(themes):
        raise UsageError("a config cannot hold a data frame; save it as CSV, or pass it as `Project(themes=frame)`")
    dates = {"start_date": start or f"{today().year - 1}-01-01", "end_date": end}
    config = config_from(
        {"project": project, "source": source, "contact": contact, "themes": themes, "pageviews": dates}
    )
    text = _TEMPLATE.format(
        project=config.project,
        source=_scalar(config.source if source else WIKIMEDIA),
        contact=f"contact: {_scalar(contact)}" if contact else "# contact: you@example.org",
        themes=f"themes: {_scalar(str(config.themes))}" if themes else "# themes: themes.yaml",
        start=config.pageviews.start_date,
        end=config.pageviews.end_date or "latest",
        wiki=config.wiki,
    )
    with atomic_path(path) as draft:
        draft.write_bytes(text.encode())


def _scalar(value: Any) -> str:
    return yaml.safe_dump(value, allow_unicode=True, width=2**20).removesuffix("...\n").strip()
