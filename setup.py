"""Without this file scrapyd-deploy writes its own, whose egg lacks the spiders, pipelines and models."""

from setuptools import setup

setup()
