"""The methods that explain and check the themes."""

from pathlib import Path

from wiki_attention.base.dates import DateLike
from wiki_attention.project.answers.arguments import Names, at_least, listed, range_days
from wiki_attention.project.base import PathLike, ProjectBase
from wiki_attention.project.frames import Answer, as_frame


class MappingMethods(ProjectBase):
    @as_frame
    def why(self, titles: Names, *, categories: bool = False) -> Answer:
        """`title, theme, seed, weight, path, note`: a row for each seed of each article.

        With `categories`, a row for each of its categories instead, and whether that votes.
        """
        from wiki_attention.analysis.why import why

        return why(self.workspace(), listed(titles), categories=categories)

    @as_frame
    def audit(
        self,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        labels: PathLike | None = None,
        pages: int = 5,
        sections: Names = (),
    ) -> Answer:
        """`section, theme, item, articles, article_share, views, share, note`: how sound the themes are.

        `labels` is a table of titles and themes to compare with, and `pages` the length of each list of pages.
        """
        from wiki_attention.analysis.audit.report import audit

        at_least(1, pages=pages)
        workspace, file = self.workspace(), Path(labels) if labels else None
        return audit(workspace, range_days(workspace, start, end), file, pages, listed(sections))

    @as_frame
    def translate(self, file: PathLike, origin: ProjectBase) -> Answer:
        """Write the themes of the project `origin` to `file`, in this wiki's language. Both need a snapshot.

        Gives `key, theme, title, translation, status` for each name in the old file.
        """
        from wiki_attention.stages.translate import translate

        return translate(origin.workspace(), self.workspace(), Path(file))
