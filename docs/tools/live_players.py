"""The players on the site's pages, which are run afresh whenever it is built."""

from pathlib import Path

from ensprune import Votes
from ensprune.datasets import load_dataset
from ensprune.players import lab_player, lattice_player, swarm_player
from ensprune.runs.trial import make_trial

DATASET = "tic-tac-toe"  # with the dashboard's opening seed, and that of its lesson on the lattice


def _votes(size: int, seed: int) -> dict[str, Votes]:
    trial = make_trial(load_dataset(DATASET), "elm", size, seed)
    return {"votes": trial.selection, "test": trial.test}


PLAYERS = {
    "lab": lambda: lab_player(load_dataset(DATASET), random_state=1),
    "swarm": lambda: swarm_player(**_votes(100, 1), iterations=150, random_state=1),
    "lattice": lambda: lattice_player(**_votes(5, 7)),
}


def embed(name: str, site: Path) -> str:
    """Save the player in the site's folder, and give the Markdown that shows it."""
    player = PLAYERS[name]()
    site.mkdir(parents=True, exist_ok=True)
    player.save(site / f"{name}-player.html")
    frame = player._repr_html_().replace("\n", "&#10;")  # an empty line would end the HTML
    link = f'<a href="{name}-player.html">Open the {name} on a page of its own</a>'
    return f"{frame}\n<p>{link}. It is one file, which you can save and pass on.</p>\n"
