"""The methods that answer questions. Each imports what it needs when called, so that a quick one stays quick."""

from wiki_attention.project.answers.changes import ChangeMethods
from wiki_attention.project.answers.leaders import LeaderMethods
from wiki_attention.project.answers.pages import PageMethods
from wiki_attention.project.answers.provenance import ProvenanceMethods
from wiki_attention.project.answers.wiki import WikiMethods


class AnswerMethods(PageMethods, LeaderMethods, ChangeMethods, WikiMethods, ProvenanceMethods):
    """Answers are data frames, and send warnings of gaps and breaks to the reporter."""
