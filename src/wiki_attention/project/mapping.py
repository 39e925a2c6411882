"""The methods that explain and check the themes."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wiki_attention.base.dates import DateLike, parse_range
from wiki_attention.project.base import PathLike, ProjectBase

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class MappingMethods(ProjectBase):
    def why(self, *a: Any, **k: Any) -> "pd.DataFrame":
        return self.why_table(*a, **k).to_pandas()

    def audit(self, *a: Any, **k: Any) -> "pd.DataFrame":
        return self.audit_table(*a, **k).to_pandas()

    def translate(self, *a: Any, **k: Any) -> "pd.DataFrame":
        return self.translate_table(*a, **k).to_pandas()

    def why_table(self, titles: str | Iterable[str], *, categories: bool = False) -> "pa.Table":
        """`title, theme, seed, weight, path, note`: a row for each seed of each article.

        With `categories`, a row for each of its categories instead, and whether that votes.
        """
        from wiki_attention.analysis.why import why

        return why(self.workspace(), [titles] if isinstance(titles, str) else list(titles), categories=categories)

    def audit_table(
        self,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        labels: PathLike | None = None,
        pages: int = 5,
        sections: str | Iterable[str] = (),
    ) -> "pa.Table":
        """`section, theme, item, articles, article_share, views, share, note`: how sound the themes are.

        `labels` is a table of titles and themes to compare with, and `pages` the length of each list of pages.
        """
        from wiki_attention.analysis.audit.report import audit

        return audit(
            self.workspace(),
            *parse_range(start, end),
            labels=Path(labels) if labels else None,
            pages=pages,
            sections=[sections] if isinstance(sections, str) else list(sections),
        )

    def translate_table(self, file: PathLike, origin: ProjectBase) -> "pa.Table":
        """Write the themes of the project `origin` to `file`, in this wiki's language. Both need a snapshot.

        Gives `key, theme, title, translation, status` for each name in the old file.
        """
        from wiki_attention.stages.translate import translate

        return translate(origin.workspace(), self.workspace(), Path(file))
