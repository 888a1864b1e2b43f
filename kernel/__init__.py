"""The world: identity, storage, orders and the journal. No files, sockets, threads or clock.

It leaves features, and what each order does, to the plug-ins in `systems`, and time and the disk to
`hosts`. Those reach a world's timers, streams, states, stores and columns through `World`.
"""
