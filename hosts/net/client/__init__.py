"""The joining end of both modes: the lobby, the clock, and the orders on their way up."""
