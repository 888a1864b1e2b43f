return require("api/audio").globals.audio
