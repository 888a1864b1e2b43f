"""The world: identity, storage, orders and the journal. No files, sockets, threads or clock.

It leaves features to the plug-ins in `systems`, and time and the disk to `hosts`. Other packages
reach a world's timers, streams, states, stores and columns through `World`, and never import them.
"""
