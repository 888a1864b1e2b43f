"""Saves of version 1, whose rooms were tiles. scripts/older.lua leads out of those rooms."""

import tickwork as tw

older = tw.Plugin()


@older.migration(1)
def give_sizes_and_speeds(saved: tw.SavedWorld) -> None:
    saved.rename("Hero.safe", "hurt")
    saved.set("Hero.speed", lambda hero: 150.0)
    saved.set("Hero.hearts_max", lambda hero: 5)
    saved.set("Exit.next_level", lambda door: "")
    for half in ("half_x", "half_y"):
        # Bodies have grown, so walls shrink to leave nobody inside one.
        saved.set(f"Wall.{half}", lambda wall: 15.2)
        saved.set(f"Exit.{half}", lambda door: 20.0)
