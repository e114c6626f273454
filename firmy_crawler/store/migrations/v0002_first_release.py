"""The oldest revision that was released. A new store is built from schema.py, so this script creates nothing."""

revision = "0002"
down_revision = None
