"""Statistics. Knows nothing of the server or the database."""
