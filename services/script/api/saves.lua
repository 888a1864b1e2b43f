return { globals = require("saves").globals }
