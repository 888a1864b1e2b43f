"""What a host does for levels: a game's declarations, preparing aside, and files from outside."""
