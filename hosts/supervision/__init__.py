"""The process that a user starts: its flags, and keeping the others alive."""
