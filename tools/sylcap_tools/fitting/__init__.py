"""Trials of language models: the sweep of the filters, and the fit to a memory budget."""
