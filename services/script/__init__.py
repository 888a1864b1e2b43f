"""The script service: sandboxed Lua 5.4 whose `game` and `state` live in the world."""
