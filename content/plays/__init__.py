"""Reading the scenarios that test a game's rules. `hosts/plays/` runs them."""

FOLDER, SUFFIX = "plays", ".play"
