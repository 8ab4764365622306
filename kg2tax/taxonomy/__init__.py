"""`induce`, `explain` and `evaluate`: from tags to a class taxonomy and clusters.

`induce.py` starts a run, and `stages.py` lists its steps.
"""
