"""Lua modules that bind the engine's systems. bindings.lua says what each returns."""
