"""Each level: its name, its plan, and a shortest solution.

# is a wall, - the floor, . a goal, $ a crate and @ the keeper.
"""

LEVELS = [
    (
        "First shift",
        """
        #######
        #-----#
        #-$-.@#
        #-----#
        #######
        """,
        "lldllurr",
    ),
    (
        "Round the pillar",
        """
         #####
        ##--@###
        #-$#$.-#
        #----.-#
        ####---#
           #####
        """,
        "lldldrrrdrullluurrdullddrr",
    ),
    (
        "Two rooms",
        """
        ########
        #---#--#
        #-.---.#
        ##-##--#
         #$$.$##
         #@---#
         ######
        """,
        "urdrruurulllulldrrrrdddllluu",
    ),
    (
        "The gallery",
        """
          #####
        ###-@-###
        #-$-#-$-#
        #-#...#-#
        #---$---#
        ###---###
          #####
        """,
        "rdddrruulrddllulluurrddlldlluurlddrrdrudrurruullulld",
    ),
    (
        "Loading bay",
        """
        #####
        #---#####
        #-#$#---#
        #--$-$-@#
        ##.##.#-#
         #.--.$-#
         #---####
         #####
        """,
        "luldrrddllldlluuurrrdullldddrruldlurrruuurrdddllllrrrruululdlllluurrdullddrrrrduurrdluld",
    ),
    (
        "Stocktaking",
        """
        ##########
        #---##---#
        #--.--.$-#
        ##-#$$#-##
        #--.-$.--#
        #---##--@#
        ##########
        """,
        "llullldllurrrrrdrullllluurrdullddrrrrdrrulllluurrurrdldulllddrulurddrdrrul",
    ),
]
