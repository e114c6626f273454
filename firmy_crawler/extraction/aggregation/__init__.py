"""Turns a site's chosen values into its record, and explains the choice."""
