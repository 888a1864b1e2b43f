"""Parents, children and names."""
