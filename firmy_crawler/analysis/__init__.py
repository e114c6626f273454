"""Questions asked of finished records: accuracy, changes and connections."""
