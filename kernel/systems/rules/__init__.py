"""Rules as content. Games call `api`, `running` ties rules to a world, `engine` runs them."""
