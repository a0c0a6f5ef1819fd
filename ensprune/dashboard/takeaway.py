"""What a visitor leaves with: the account of a result, the model, its members and a script."""

from collections.abc import Generator, Sequence

import numpy as np
import streamlit as st

from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.text import escape
from ensprune.dashboard.work import long_work
from ensprune.estimator.account import Account, account_work
from ensprune.estimator.snippet import make_snippet
from ensprune.estimator.tables import account_remarks, account_rows, members_table
from ensprune.figures.table import spreadsheet_csv
from ensprune.pools.trial import Trial
from ensprune.pruners.base import Pruner, PruneResult

LABEL = "Take it with you: before and after, the model, the code"


def show_takeaway(
    trial: Trial,
    pruner: Pruner,
    result: PruneResult,
    *,
    among: Sequence[int] | None = None,
) -> None:
    """Draw a closed expander, which does no work until it is opened.

    If the pruner saw only the members `among`, the result's indices count within them.
    """
    expander = st.expander(LABEL, key="takeaway", icon=":material/download:", on_change="rerun")
    if not expander.open:
        return
    if among is not None:
        result = PruneResult.of(trial.selection, np.asarray(among)[result.members], result.weights)
    seed = current_settings().seed
    with expander:
        account = _account(trial, tuple(result.members), tuple(result.weights), seed)
        snippet = make_snippet(trial, pruner, seed, among)
        measures, downloads = st.columns(2, gap="medium")
        with measures:
            _show_account(account)
        with downloads:
            members = spreadsheet_csv(members_table(trial.selection, result))
            with st.container(horizontal=True):
                if account.model_file is not None:
                    _offer("Model", account.model_file, "pruned.joblib")
                _offer("Member list", members, "members.csv")
                _offer("Script", snippet, "reproduce.py")
            st.caption(_instructions(trial, account))
            st.code(snippet, language="python")


@long_work("Saving and timing both models")
def _account(
    trial: Trial, members: tuple[int, ...], weights: tuple[float, ...], seed: int
) -> Generator[None, None, Account]:
    return account_work(trial, PruneResult.of(trial.selection, members, weights), seed)


def _show_account(account: Account) -> None:
    headings, *rows = [[escape(cell) for cell in row] for row in account_rows(account)]
    table = [headings, [":--", "--:", "--:"], *rows]
    st.markdown("\n".join(f"| {' | '.join(row)} |" for row in table))
    for remark in account_remarks(account):
        st.warning(escape(remark))


def _offer(label: str, content: bytes | str, file_name: str) -> None:
    st.download_button(
        label,
        content,
        file_name=file_name,
        key=f"takeaway_{file_name}",
        on_click="ignore",
        icon=":material/download:",
    )


def _instructions(trial: Trial, account: Account) -> str:
    where = ", run in the folder of your file," if trial.dataset.columns else ""
    script = f"The script{where} repeats this result exactly."
    if account.model_file is None:
        return script
    return (
        'The model loads with `joblib.load("pruned.joblib")` and needs only scikit-learn. '
        f"The table was measured on that file, and timed on this server. {script}"
    )
