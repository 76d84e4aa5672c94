"""Message shapes, files and the record."""
