"""Joins other sources to a record at export: the register, directories, the user's rows and decisions."""
