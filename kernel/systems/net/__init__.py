"""What a world knows of the match that it is played in. `hosts/net/` does the playing."""
