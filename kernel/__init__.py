"""The world: identity, storage, orders and the journal. No files, sockets, threads or clock."""
