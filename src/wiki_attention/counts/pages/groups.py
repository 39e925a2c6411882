"""Named groups of chosen pages."""

from wiki_attention.counts.pages.request import ChosenPages
from wiki_attention.counts.pages.selection import NO_PAGE

UNGROUPED = "(ungrouped)"


def group_members(chosen: ChosenPages) -> dict[str, set[int]]:
    """Give each group's page numbers. A page counts once, however many of its titles are listed."""
    members: dict[str, set[int]] = {}
    for entry, page in zip(chosen.entries, chosen.selection.page_numbers.tolist(), strict=True):
        members.setdefault(entry.group or UNGROUPED, set()).update({page} - {NO_PAGE})
    return members
