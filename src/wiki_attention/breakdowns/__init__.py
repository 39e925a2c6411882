"""The parts of some pages' views: by hour, country, referrer, title and device.

Each module has a function of a wiki, its pages' counts and some days, which gives a `Breakdown` or raises an error
that says why it cannot be had.
"""
