return require('acts').scene('pause')
