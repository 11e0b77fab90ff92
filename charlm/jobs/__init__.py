"""One execution of a flow: its recipes, gates and export."""
