"""Dask arrays: each task is an ordinary call, on one chunk with its halo.

chunks       cuts the axes, adds the halos, and makes the tasks
filters      drops the halo from a filter's result
pipelines    does so for each pass that the compiler cuts a pipeline into, and joins the totals
reductions   merges a state from each chunk, in a tree
products     multiplies a panel of rows by a panel of columns
"""
