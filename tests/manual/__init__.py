"""Runs every block of README.md and docs/. To write a page:

- Label each block: a language, `sh` for commands, `console` for `$ commands` with their real
  output, or `text` for other output and for diagrams.
- A page is followed from the top in one folder, so a block may use what came before it.
- Name a block's file in a comment on its first line, or in backticks in a paragraph just above
  that ends with a colon. Otherwise `game = tw.Game("pong")` begins pong.py, Lua joins the scene
  whose table it uses, and TOML joins game.toml, which a first key `name` begins anew.
- Prefer a whole program. Loose statements run in a system, a draw function or `update`, and
  contexts.toml gives them what they take for granted, as it fills in a command's placeholders.
- A game is stepped, drawn, saved and loaded, with each control pressed. Every function in a block
  must get called: play on in afterwards.py until it is.
- commands.py gives each command an end, and elsewhere.py hands the slow ones to other tests.
"""
