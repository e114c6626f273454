"""From the pages of a site to its record. Nothing here imports Scrapy."""
