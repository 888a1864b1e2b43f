"""The turn host: no tick runs while a world waits for an order."""
