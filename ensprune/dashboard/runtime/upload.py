"""The files that a visitor has uploaded. All of it stays in their session.

There are at most three: the one on show, an earlier one to go back to, and one that was refused.
"""

import streamlit as st

from ensprune.dashboard.runtime.own_file import OwnFile
from ensprune.dashboard.sidebar import current_upload, use_upload

_NARROW = 3  # columns: an id, the truth and one prediction cannot be told from a small table


def own_files() -> list[OwnFile]:
    """The file on show, and then the others."""
    return st.session_state.setdefault("_own_files", [])


def is_in_use(own: OwnFile) -> bool:
    return own.upload is not None and current_upload() is own.upload


def uploader_key() -> str:
    """The only way to empty an uploader is to give it a new key."""
    return f"files_{st.session_state.get('_n_uploads', 0)}"


def receive() -> None:
    """The uploader's callback. It takes the files and empties the box, ready for the next."""
    if given := st.session_state[uploader_key()]:
        st.session_state["_n_uploads"] = st.session_state.get("_n_uploads", 0) + 1
        st.session_state["_arrived"] = OwnFile({file.name: file.getvalue() for file in given})


def has_news() -> bool:
    return "_arrived" in st.session_state or any(own.is_stale for own in own_files()[:1])


def read_news() -> None:
    """Understand what has arrived or was corrected, and put it on every page if that can be."""
    files = own_files()
    if new := st.session_state.pop("_arrived", None):
        new.understand()
        if files and (joined := _added(new, files[0])):
            files[0] = joined
        else:
            is_waiting = files[1:] and files[-1].is_refused
            new = (is_waiting and _added(new, files[-1])) or new
            if new.is_refused and any(own.upload for own in files):
                files[:] = [*(own for own in files if own.upload or own.answers), new]
                return
            good = sorted((own for own in files if own.upload), key=is_in_use, reverse=True)
            files[:] = [new, *good[:1]]
    else:
        files[0].understand()
    if not files[0].problem:
        use_upload(files[0].upload)


def _added(new: OwnFile, earlier: OwnFile) -> OwnFile | None:
    """The earlier predictions with the new file among them, if it belongs there."""
    if not (new.parts and earlier.parts) or earlier.contents.keys() <= new.contents.keys():
        return None
    if not (_may_be_predictions(earlier) and (_may_be_predictions(new) or new.is_refused)):
        return None
    joined = earlier.with_files(earlier.contents | new.contents)
    joined.understand()
    # Members' files often come before the file of the truth.
    is_waiting = earlier.is_refused and len(new.parts[0].lines) == len(earlier.parts[0].lines)
    return None if joined.is_refused and not (is_waiting and new.is_refused) else joined


def _may_be_predictions(own: OwnFile) -> bool:
    return own.is_predictions or len(own.column_names) <= _NARROW


def keep_only(names: list[str]) -> None:
    """Drop the other files of the predictions on show."""
    files = own_files()
    if names:
        files[0] = files[0].with_files({name: files[0].contents[name] for name in names})
    else:
        forget(files[0])


def bring_forward(own: OwnFile) -> None:
    own_files().sort(key=lambda other: other is not own)
    if own.upload:
        use_upload(own.upload)


def forget(own: OwnFile) -> None:
    if is_in_use(own):
        use_upload(None)
    own_files().remove(own)
