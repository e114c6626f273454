"""The second reader: a language model that reads a digest of each site and chooses among what the pages state."""
