"""Files in, typed definitions out.

Nothing here runs a game: `kernel.systems` and the services give the definitions their effect. Other
packages may use any module but `games` and `templates`, which are loaded as a user's would be.
"""
