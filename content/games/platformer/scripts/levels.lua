-- Each level is the Tiled map of that name, with the tune of that name and something in the air.
return {
  {
    name = "meadow", title = "Buttercup Meadow",
    air = { image = "leaf", size = 3, color = "#fff8e7", speed = 24, direction = 2.7, spin = 3 },
  },
  {
    name = "cave", title = "Glimmer Deep",
    air = { size = 4, color = "#9cf0f5", speed = 6, direction = -1.6, blend = "add" },
  },
  {
    name = "cliffs", title = "Last Light Cliffs",
    air = { image = "leaf", size = 3, color = "#ffc78f", speed = 60, direction = 3, spin = 6 },
  },
}
