"""The built front end, and the policy under which it runs."""

from pathlib import Path

from wiki_attention.base.errors import WikiAttentionError

INDEX = "index.html"
# A PNG download is painted from a blob: image.
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)

_FOLDER = Path(__file__).parent / "static"


def bundle_files() -> dict[str, bytes]:
    """Read each file's content, by its address below the dashboard's own."""
    if not (_FOLDER / INDEX).is_file():
        raise WikiAttentionError(
            f"{_FOLDER} lacks the built dashboard. Install the package again, or run `npm run build` in web/."
        )
    return {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in _FOLDER.rglob("*") if path.is_file()}
