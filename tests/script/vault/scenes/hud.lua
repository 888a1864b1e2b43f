return require('acts').scene('hud')
