"""The Scrapy components that the spiders share."""
