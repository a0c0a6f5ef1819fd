"""SBAFSA and its rivals. They maximise a function of bit strings and know nothing of ensembles."""

from ensprune.optimizers.afsa import AFSA
from ensprune.optimizers.bafsa import BAFSA
from ensprune.optimizers.base import Optimizer
from ensprune.optimizers.genetic import GA
from ensprune.optimizers.glowworms import IDGSO
from ensprune.optimizers.iafsa import IAFSA
from ensprune.optimizers.ibafsa import IBAFSA
from ensprune.optimizers.sb_afsa import SimplifiedBAFSA
from ensprune.optimizers.sbafsa import SBAFSA

OPTIMIZERS: dict[str, type[Optimizer]] = {
    "sbafsa": SBAFSA,
    "afsa": AFSA,
    "bafsa": BAFSA,
    "sb_afsa": SimplifiedBAFSA,
    "ibafsa": IBAFSA,
    "iafsa": IAFSA,
    "idgso": IDGSO,
    "ga": GA,
}
