"""Checks records against ARES, the Czech state register."""
