"""Finds companies by trade and town in Overture's open data on places."""
