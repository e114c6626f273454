"""Makes, confirms and undoes corrections: typed ones, and those in an edited table."""
