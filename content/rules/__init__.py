"""The rules language: text in, a `Catalog` out."""
