"""The entities that scripts have lately looked at. Losing any of it changes no outcome."""
