"""Carries out a run: discovers its sites, crawls them in one process or several, and writes its records."""
