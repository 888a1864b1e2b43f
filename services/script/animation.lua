return require("api/animation").globals.animation
