"""What answers ask of any source of counts: days, named pages, their views, and what rose."""
