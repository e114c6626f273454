"""Makes, confirms and undoes corrections, both typed ones and those in an edited table."""
