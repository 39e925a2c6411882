"""The themes stage: weights for the theme file and the snapshot in use."""

from wiki_attention.base.atomic import discard_folder
from wiki_attention.workspace import Workspace

# Trying a theme file and going back should not redo a decade.
_WEIGHTS_KEPT = 3


def report_themes(workspace: Workspace) -> None:
    was_current = workspace.weights_folder.is_dir()
    weights = workspace.weights
    for warning in weights.warnings:
        workspace.reporter.warn(warning)
    workspace.reporter.note(
        f"Themes{' are current' if was_current else ''}: {len(weights.themes)} themes from {len(weights.seeds)} seeds"
    )
    others = [
        folder for folder in weights.folder.parent.iterdir() if folder != weights.folder and folder.name[0] != "."
    ]
    for folder in sorted(others, key=lambda folder: -folder.stat().st_mtime)[_WEIGHTS_KEPT - 1 :]:
        discard_folder(folder)
