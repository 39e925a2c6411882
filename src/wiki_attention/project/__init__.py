"""The Python API: every command is one method of `Project`."""

from wiki_attention.project.dashboard import DashboardMethods
from wiki_attention.project.mapping import MappingMethods
from wiki_attention.project.pipeline import PipelineMethods


class Project(PipelineMethods, MappingMethods, DashboardMethods):
    """One config and its data."""
