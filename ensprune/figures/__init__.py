"""Pure functions from results to Plotly figures, usable in a notebook."""
