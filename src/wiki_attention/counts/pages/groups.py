"""Named groups of chosen pages."""

from wiki_attention.counts.pages.request import ChosenPages
from wiki_attention.counts.pages.selection import NO_SLOT

UNGROUPED = "(ungrouped)"


def group_members(chosen: ChosenPages) -> dict[str, set[int]]:
    """Give each group's pages, as rows of `page_views`. A page counts once, however many of its titles are listed."""
    members: dict[str, set[int]] = {}
    for entry, row in zip(chosen.entries, chosen.selection.slots.tolist(), strict=True):
        members.setdefault(entry.group or UNGROUPED, set()).update({row} - {NO_SLOT})
    return members
