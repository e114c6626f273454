"""Alembic runs this file. The caller's transaction makes an upgrade all or nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
