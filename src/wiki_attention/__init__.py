"""What the world read about on Wikipedia, and why."""

from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"
__all__ = ["Project", "WikiAttentionError", "__version__"]

from wiki_attention.base.errors import WikiAttentionError

if TYPE_CHECKING:
    from wiki_attention.project import Project


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` loads none of the numeric libraries.
    if name == "Project":
        from wiki_attention.project import Project

        return Project
    raise AttributeError(name)
