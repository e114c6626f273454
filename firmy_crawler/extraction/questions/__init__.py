"""The user's own questions: reading a file of them, and answering them from a site's pages."""
