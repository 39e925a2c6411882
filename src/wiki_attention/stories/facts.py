"""What a wiki knows of some pages besides their counts."""

from typing import TYPE_CHECKING, Protocol

from wiki_attention.base.arrays import Array

if TYPE_CHECKING:
    from scipy import sparse


class PageFacts(Protocol):
    """Each list has an item for each page, in order. Titles have underscores and no namespace prefix."""

    def titles(self) -> list[str]: ...

    def descriptions(self) -> list[str | None]:
        """Give the short descriptions."""

    def categories(self) -> list[list[str]]:
        """Give the titles of the categories that readers see."""

    def english_titles(self) -> list[str | None]:
        """Give the titles in the English edition."""

    def links(self) -> "sparse.csr_array | None":
        """Mark where a row's page links to a column's, directly or through a redirect. None means not known."""

    def have_links(self) -> Array:
        """Tell which pages are known to link to any article at all. One made since a snapshot is not."""
