"""A match in a supervised session: its director, its default screens and a host's server."""
