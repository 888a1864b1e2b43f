"""What a game's author declares and draws with, and loading it."""
