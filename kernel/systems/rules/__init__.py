"""Rules as content. Games call `api`, `running` ties rules to a world, `engine` runs them."""

# Here, so that a game with no rules can look for their store and import nothing else.
STORE = "tw:rules"
