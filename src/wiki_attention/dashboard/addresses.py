"""Where each payload is found: a route of the server, and a file of the static copy.

Themes and pages go by number, because a name may not be a portable file name.
"""

VERSION = "api/version.json"
OVERVIEW = "api/overview.json"
COVERAGE = "api/coverage.json"
STORIES = "api/stories.json"
THEME_STORIES = "api/themes/{theme}/stories.json"
RESIDUALS = "api/themes/{theme}/residuals.json"
MOST_READ = "api/themes/{theme}/read/{month}.json"
ABOVE_NORMAL = "api/themes/{theme}/excess/{day}.json"
PAGE = "api/pages/{page_id}.json"
SEARCH = "api/search.json"  # Only on the server.
TITLES = "api/titles.json"  # Only in a static copy.
