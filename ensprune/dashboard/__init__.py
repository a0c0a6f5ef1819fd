"""The Streamlit shell and the parts that its pages share."""
