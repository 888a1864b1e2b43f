"""`Playtest`: a game played by a test, in the test's own process."""
