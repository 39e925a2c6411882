import pytest

THEMES = {"Arts": ["Music"], "Science": ["Physics"], "People_and_self": ["People"]}


def weights(project, title, by="theme"):
    return pytest.approx(project.why(title).groupby(by).weight.sum().to_dict(), abs=1e-4)
