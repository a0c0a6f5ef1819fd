"""Turn a dial that makes members differ, and watch what that does to their vote."""

import streamlit as st

from ensprune.dashboard.runtime import url
from ensprune.dashboard.shell import require_shell
from ensprune.dashboard.views import lab_view
from ensprune.dashboard.widgets.player import show_player
from ensprune.dashboard.widgets.text import say
from ensprune.diversity import MEASURES
from ensprune.diversity.bias_variance import LOSSES
from ensprune.players.lab_data import lab_json

require_shell()
if not url.shown("lesson"):  # which asks its own question
    say("Can worse **members** make a better **vote**? Pick a dial for **diversity**, and drag.")
bar, body = st.container(horizontal=True, vertical_alignment="center"), st.container()
with bar:
    setup = lab_view.pick_setup()
    about = "Picking a value by looking at the test rows spends them."
    shows_test = url.toggle("Test rows", key="test", help=about)
with body:
    trial = lab_view.lab_trial()
setup, pinned = setup.on(trial), lab_view.pinned_setup(trial)
url.belong_to(setup.dial, "value")
position = {
    "value": url.slug("value", [str(value) for value in setup.values]),
    "loss": url.slug("loss", LOSSES, "zero_one"),
    "measure": url.slug("measure", MEASURES, "disagreement"),
}

with bar, lab_view.sweeps(trial, setup, pinned) as (sweep, other):
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        lab_view.offer_table(sweep, other, test=shows_test)
        lab_view.offer_pin(sweep, pinned)
        lab_view.offer_pruning(setup, sweep, position)
    with body:
        drawing = lab_json(trial, setup, sweep, other, test=shows_test)
        show_player("lab", setup, position, lab=drawing)
