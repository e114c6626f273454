"""XLSX: the records, what to check in them, their branches and their sources."""
