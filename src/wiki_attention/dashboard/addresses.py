"""Where each payload is found: a route of the server, and a file of the static copy.

Themes and pages go by number, because a name may not be a portable file name.
"""

VERSION = "api/version.json"
OVERVIEW = "api/overview.json"
COVERAGE = "api/coverage.json"
STORIES = "api/stories/{dates}.json"  # The dates are FIRST..LAST or, in a static copy, also ANY_DATES.
THEME_STORIES = "api/themes/{theme}/stories/{dates}.json"
RESIDUALS = "api/themes/{theme}/residuals.json"
MOST_READ = "api/themes/{theme}/read/{month}.json"
ABOVE_NORMAL = "api/themes/{theme}/excess/{day}.json"
PAGE = "api/pages/{page_id}.json"
STORY = "api/pages/{page_id}/story/{day}.json"
SHIFT = "api/themes/{theme}/shift/{day}.json"
CLUES = "api/pages/{page_id}/clues/{day}.json"
SEARCH = "api/search.json"  # Only on the server.
TITLES = "api/titles.json"  # Only in a static copy.
STORY_INDEX = "api/story-index.json"  # Only in a static copy.

ANY_DATES = "any"
