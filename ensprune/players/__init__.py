"""The lab and the two papers' searches, as pictures that a browser plays by itself."""

from ensprune.players.notebook import lab_player, lattice_player, swarm_player

__all__ = ["lab_player", "lattice_player", "swarm_player"]
