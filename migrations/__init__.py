"""Alembic migrations, applied when a home is opened."""
