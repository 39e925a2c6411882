"""Why a page counts for its themes."""

import numpy as np

from wiki_attention.themes.routes import Route, routes
from wiki_attention.workspace import Workspace


def page_routes(workspace: Workspace, page_id: int) -> list[Route]:
    """A redirect gives its target's. There are none for a page that leads to no article."""
    outcome = int(workspace.snapshot.outcomes[np.array([page_id])][0])
    return routes(workspace.weights, workspace.snapshot, outcome) if outcome >= 0 else []
