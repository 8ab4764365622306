"""Predicts the types of subjects from a graph's own typed ones. It knows nothing of RDF.

`classifier` learns to name a hidden type, `offers` adds the ancestors of its choices, and
`self_test` turns those into probabilities with subjects that the classifier has not seen.
`strangers` finds the untyped subjects that are of no known class.
"""
