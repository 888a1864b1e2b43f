"""Lakes and seas."""
