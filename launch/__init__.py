"""Launch profiles: what runs, where, and how it restarts."""
