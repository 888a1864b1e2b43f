"""What a live run reads from outside the world and does to it: the user's files, and services."""
