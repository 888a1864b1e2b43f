return require('acts').scene('main')
