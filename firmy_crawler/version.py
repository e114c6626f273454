"""The version stands here, because an egg on scrapyd has no metadata to ask."""

VERSION = "0.3.0"
