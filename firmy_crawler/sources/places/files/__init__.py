"""The files of places: the download, and a user's own GeoParquet or GeoJSON."""
