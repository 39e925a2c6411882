"""Commands on plain files, which need no config: hourly page counts, redirect lists and SNAP's edit history.

Each is one function. It takes a `reporter`, and `resources` if it does heavy work, and raises for a damaged
file only after it has written all that it could.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wiki_attention.older_tools.downloads import download_files, list_files
    from wiki_attention.older_tools.edits import convert_edits
    from wiki_attention.older_tools.filtering import filter_files
    from wiki_attention.older_tools.joining import join_files, sum_counts
    from wiki_attention.older_tools.redirect_lists import write_redirects
    from wiki_attention.older_tools.totals import write_totals
    from wiki_attention.older_tools.verifying import verify_files

__all__ = [
    "convert_edits",
    "download_files",
    "filter_files",
    "join_files",
    "list_files",
    "sum_counts",
    "verify_files",
    "write_redirects",
    "write_totals",
]
_MODULES = {
    "convert_edits": "edits",
    "download_files": "downloads",
    "filter_files": "filtering",
    "join_files": "joining",
    "list_files": "downloads",
    "sum_counts": "joining",
    "verify_files": "verifying",
    "write_redirects": "redirect_lists",
    "write_totals": "totals",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that no command loads the libraries of the others.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
