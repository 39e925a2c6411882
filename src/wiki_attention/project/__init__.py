"""The Python API: every command is one method of `Project`."""

from wiki_attention.project.answers import AnswerMethods
from wiki_attention.project.dashboard import DashboardMethods
from wiki_attention.project.mapping import MappingMethods
from wiki_attention.project.pipeline import PipelineMethods


class Project(PipelineMethods, AnswerMethods, MappingMethods, DashboardMethods):
    """One config and its data."""
