"""The YAML files that the demo is made from."""

from datetime import date, timedelta
from importlib.resources import files
from typing import Any

import yaml
from pydantic import BaseModel


class Rhythm(BaseModel):
    views: int
    weekend: float
    holidays: float
    winter: float
    growth: float


class Lockdown(BaseModel):
    start: date
    seeds: dict[str, float]


class Event(BaseModel):
    title: str
    category: str
    date: date
    peak: int
    half_life: float
    related: dict[str, float]
    build_up: float = 0
    earlier_titles: list[str] = []


class Bot(BaseModel):
    title: str
    start: date
    days: int
    views: int


class NewPage(BaseModel):
    title: str
    date: date
    views: int
    moved_aside: str | None = None
    in_dump: bool = True


class Story(BaseModel):
    """See story.yaml for the meaning of each field."""

    rhythms: dict[str, Rhythm]
    lockdown: Lockdown
    seasons: dict[str, tuple[float, float, float]]
    events: list[Event]
    bot: Bot
    new_pages: list[NewPage]
    stray_ids: dict[str, str]
    absent_days: list[date]
    redirects: dict[str, str]


def creation_day(event: Event) -> date:
    """Give the day on which an event's article is made. For an expected event, interest is still very faint then."""
    return event.date - timedelta(10 * event.build_up)


def load_story() -> Story:
    return Story.model_validate(_load("demo/story.yaml"))


def load_catalogue() -> dict[str, list[str]]:
    return _load("demo/catalogue.yaml")


def built_in_seeds() -> dict[str, list[str]]:
    """Return the seed categories of each built-in theme, the most general first."""
    return _load("themes/enwiki.yaml")["themes"]


def _load(name: str) -> Any:
    return yaml.safe_load(files("wiki_attention").joinpath(name).read_bytes())
