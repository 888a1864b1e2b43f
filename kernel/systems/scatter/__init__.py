"""Things strewn over a region by a recipe, kept as records, and their harvest and regrowth."""
