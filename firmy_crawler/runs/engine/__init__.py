"""How a run sits in Scrapy: its settings, its items and its limits."""
