"""The sources of companies: the user's lists, open places, the state register, directories and saved pages."""
