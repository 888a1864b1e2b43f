"""Reading glTF 2.0. Only `reader` is for others."""
