"""From a source into the store: the plan, the view files, the snapshot and the cluster."""
