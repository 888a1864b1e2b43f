"""Launch profiles: what runs, where, and how it restarts.

It only reads them, and `hosts.supervision` acts on them. Other packages use `profile`.
"""
