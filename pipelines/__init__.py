"""The item pipelines, one stage a module."""
