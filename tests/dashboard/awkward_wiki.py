"""A small wiki with what breaks dashboards: 30 themes in many scripts, markup in titles, gaps, a leap day."""

import random
from datetime import date, timedelta

from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.base.dates import months_between

FIRST, LAST = date(2023, 1, 1), date(2024, 3, 31)
MISSING = [date(2023, 8, day) for day in range(5, 24)]
SPIKE_DAY, SPIKE_VIEWS = date(2023, 11, 15), 900_000
DIP_DAY = date(2023, 6, 14)  # Every page has a fifth of its usual views.
LATE, LATE_DAY = "Late_arrival", date(2023, 10, 2)

STORY_DAY = date(2023, 4, 18)
STORY = {"Particle_0": 90_000, "Particle_1": 50_000, "Particle_2": 30_000}  # Their views on that day.
LINKS = {"Particle_0": ["Particle_1", "Particle_2"], "Particle_1": ["Particle_0", "Particle_2"]}

MARKUP = "<img_src=x_onerror=alert(1)>&amp;"
FORMULA = "=1+1"
SHARED = "AC/DC?"  # Half in each of the first two themes.
THEMES = [
    "Science",
    "音楽と芸術",
    "التاريخ_والأحداث",
    "Πολιτική",
    "धर्म_और_दर्शन",
    "A_theme_whose_name_is_far_too_long_to_fit_beside_any_chart_at_all",
    *(f"Theme_{number}" for number in range(7, 31)),
]
SEEDS = {theme: [f"Seed_{number}"] for number, theme in enumerate(THEMES)}
SEEDS["Science"] = ["Pure_<b>Physics</b>_today", *(f"Field_{number}" for number in range(19))]


def _wiki():
    wiki = Wiki()
    for seeds in SEEDS.values():
        for seed in seeds:
            wiki.category(seed)
            wiki.page(f"About_{seed}", seed)
    wiki.category("Optics", "Pure_<b>Physics</b>_today")
    for title in (MARKUP, FORMULA, *(f"Particle_{number}" for number in range(5))):
        wiki.page(title, "Optics")
    wiki.page(SHARED, "Field_0", "Seed_1")
    wiki.page("Uncategorised")
    wiki.page("Main_Page")
    for title in ("Łódź", "Tromsø", "Spider-Man:_No_Way_Home", "Mercury", "Mercury_poisoning", "Listed", "Excluded"):
        wiki.page(title, "Seed_2")
    wiki.redirect("Quicksilver_(metal)", "Mercury")
    for source, targets in LINKS.items():
        wiki.link(source, *targets)
    wiki.page("World_War_II", "Seed_2")
    wiki.page("World_War_I", "Seed_2")
    wiki.page(LATE, "Seed_2", id=max(wiki.ids.values()) + 100)
    return wiki


def write(home, themes=SEEDS, last=LAST):
    """Write the source, run the pipeline, and return the project."""
    source, wiki, chance = SourceFolder(home), _wiki(), random.Random(1)
    articles = sorted((title, page_id) for (namespace, title), page_id in wiki.ids.items() if namespace == 0)
    articles = [(title, page_id) for title, page_id in articles if page_id not in wiki.redirects]
    levels = {title: chance.randint(500, 4000) for title, _ in articles} | {MARKUP: 9000, FORMULA: 8000}
    levels |= {"Mercury": 600, "Mercury_poisoning": 5000}
    spikes = {(MARKUP, SPIKE_DAY): SPIKE_VIEWS, ("Tromsø", date(2023, 2, 21)): 60_000}
    spikes |= {(title, STORY_DAY + timedelta(age)): peak // 2**age for title, peak in STORY.items() for age in range(3)}

    def views(title, day):
        usual = round(levels[title] * (1.2 if day.weekday() > 4 else 1) * chance.uniform(0.95, 1.05))
        return spikes.get((title, day), usual // 5 if day == DIP_DAY else usual)

    for month in months_between(FIRST, last):
        days = [day for day in month.days if day <= last and day not in MISSING]
        counts = {
            (title, id): {day.day: views(title, day) for day in days if title != LATE or day >= LATE_DAY}
            for title, id in articles
        }
        source.views(str(month), [row(*page, by_day) for page, by_day in counts.items() if by_day])
    source.dumps(wiki)
    (home / "table.csv").write_text(f"title,theme\nListed,{list(themes)[-1]}\n", encoding="utf-8")
    source.themes(themes, table="table.csv", exclude={"Excluded": "only bots read it"})
    project = source.project(str(FIRST), str(last))
    project.run()
    return project


def write_brief(home):
    return write(home, {"Yes": ["Optics"], "No": ["Seed_1"]}, last=FIRST.replace(day=5))
