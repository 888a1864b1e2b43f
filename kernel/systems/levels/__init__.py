"""Levels at run time: asked for, prepared aside, and activated whole on a fixed tick."""
