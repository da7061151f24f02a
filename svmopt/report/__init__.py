"""Text, JSON, tables, plots and HTML, all from the same results."""
