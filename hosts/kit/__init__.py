"""The presentation kit: what one side is shown of the rules. `api.py` has its public names."""
