"""The top-level help, with the commands in the order that a user meets them."""

import click

from wiki_attention import answers

SECTIONS: dict[str, tuple[str, ...]] = {
    "Start": ("demo", "init", "plan", "run"),
    "Look": ("serve", "site"),
    "Ask about pages": ("views", "top", "trending", "decay", "seasons"),
    "Ask about themes and the wiki": ("events", "explain", "compare", "series", "totals", "sql"),
    "Publish": ("digest", "methods"),
    "Check and adapt the themes": ("why", "audit", "translate"),
    "Single stages and upkeep": ("snapshot", "ingest", "themes", "export", "status", "check"),
    "Hourly files, redirect lists and edits": ("pagecounts", "redirects", "edits"),
}
SECTIONS["Ask about pages"] += tuple(
    name for name in answers.NAMES if all(name not in own for own in SECTIONS.values())
)


class SectionedGroup(click.Group):
    """An answer's command is built when it is called. One that no section names is listed with those about pages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *answers.NAMES])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in answers.NAMES:
            return super().get_command(ctx, cmd_name)
        from wiki_attention.cli.answering import answer_command

        return answer_command(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (
            args[0] not in (names := self.list_commands(ctx))
            and not args[0].startswith("-")
            and not ctx.resilient_parsing
        ):
            import difflib

            near = "".join(f" Did you mean {name!r}?" for name in difflib.get_close_matches(args[0], names, 1))
            ctx.fail(f"No such command {args[0]!r}.{near}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summaries = {name: command.get_short_help_str(limit=200) for name, command in self.commands.items()}
        summaries |= {name: answers.summary(name) for name in answers.NAMES}
        width = max(map(len, summaries))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summaries[name]) for name in names])
