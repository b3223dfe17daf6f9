"""Swarm methods that minimise a cost over the unit cube.

Each is a generator. It takes the cost of a whole population at once, the first positions and their costs,
and yields after every iteration. Whoever supplies the cost remembers the best that it has seen.
"""

from qohort.selection.swarms.ant_colony import ant_colony
from qohort.selection.swarms.bee_colony import bee_colony
from qohort.selection.swarms.cuckoo import cuckoo
from qohort.selection.swarms.particle_swarm import particle_swarm

METHODS = {"cuckoo": cuckoo, "abc": bee_colony, "pso": particle_swarm, "aco": ant_colony}
