"""Reads a sample of each tag's subjects, at a cost that follows the number of tags.

`discovery` finds tags, `strata` counts and draws the subjects of each, and `sampler` reads all
tags of those subjects. `weights` then says how many of the graph's subjects each one stands for.
"""
