"""The dashboard's entry point: `streamlit run app.py`."""

from ensprune.dashboard.shell import main

main()
