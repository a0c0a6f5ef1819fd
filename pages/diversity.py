"""A pool's diagnosis, and six views of how its members differ and what that is worth."""

import streamlit as st

from ensprune.dashboard import shell, sidebar
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.address import current_address
from ensprune.dashboard.views import diagnosis_view, pair_views, vote_views
from ensprune.dashboard.widgets.remarks import show_nothing_to_find

VIEWS = {
    "diagnosis": ("Diagnosis", diagnosis_view.show_diagnosis),
    "matrix": ("Who is alike", pair_views.show_matrix),
    "kappa_error": ("Kappa and error", pair_views.show_kappa_error),
    "errors": ("Who errs where", vote_views.show_errors),
    "subsets": ("Does it pay?", vote_views.show_subsets),
    "ordering": ("Ordered voting", vote_views.show_ordering),
    "pair_sets": ("Pair sets", pair_views.show_pair_sets),
}

shell.require_shell()
trial = sidebar.current_trial()
if trial.selection.n_members < 2:
    st.info("Diversity is a difference between members, and this pool has only one.")
    st.stop()
if trial.selection.n_members > sidebar.MAX_POOL_SIZE:
    st.caption(f"This page uses the first {sidebar.MAX_POOL_SIZE} members of your table.")
    trial = work.first_members(trial, sidebar.MAX_POOL_SIZE)

address = current_address()
if address.is_link and "measure" in address.query and "view" not in address.query:
    url.amend(view="matrix")  # the first view that has a measure
_, show = VIEWS[url.view({slug: label for slug, (label, _) in VIEWS.items()})]
show_nothing_to_find(trial.selection)
show(trial)
