"""The themes stage: weights for the theme file and the snapshot in use."""

from wiki_attention.workspace import Workspace


def report_themes(workspace: Workspace) -> None:
    was_current = workspace.weights_entry.find()
    weights = workspace.weights
    for warning in weights.warnings:
        workspace.reporter.warn(warning)
    workspace.reporter.note(
        f"Themes{' are current' if was_current else ''}: {len(weights.themes)} themes from {len(weights.seeds)} seeds"
    )
