"""Turns Czech company websites into one clean record per domain."""
