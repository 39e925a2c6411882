"""Where each payload is found: a route of the server, and a file of the static copy.

Themes and pages go by number, because a name may not be a portable file name.
"""

FOLDER = "api"

OVERVIEW = "api/overview.json"
COVERAGE = "api/coverage.json"
SERIES = "api/themes/{theme}/series.json"
MOST_READ = "api/themes/{theme}/read/{month}.json"
ABOVE_NORMAL = "api/themes/{theme}/excess/{day}.json"
PAGE = "api/pages/{page_id}.json"
SEARCH = "api/search.json"
