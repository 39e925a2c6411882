"""The top-level help, with the commands in the order that a user meets them."""

import click

SECTIONS = {
    "Start": ("demo", "init", "plan", "run"),
    "Look": ("serve", "site"),
    "Ask about pages": ("views", "top", "trending", "decay"),
    "Ask about themes and the wiki": ("events", "explain", "compare", "series", "totals", "sql"),
    "Publish": ("digest", "methods"),
    "Check and adapt the themes": ("why", "audit", "translate"),
    "Single stages and upkeep": ("snapshot", "ingest", "themes", "export", "status", "check"),
    "Hourly files, redirect lists and edits": ("pagecounts", "redirects", "edits"),
}


def summary(command: click.Command) -> str:
    """The first sentence of its help, uncut."""
    return command.get_short_help_str(limit=200)


class SectionedGroup(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary(self.commands[name])) for name in names])
