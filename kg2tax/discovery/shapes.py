"""How tight clusters are, and how much they resemble each other, judged on the sample."""

from dataclasses import dataclass

import numpy as np

from kg2tax.discovery.groups import cosines
from kg2tax.discovery.space import Space
from kg2tax.model import Floats, Ints
from kg2tax.segments import unit_rows
from kg2tax.tag_sets import incidence


@dataclass(frozen=True)
class Shapes:
    tightness: Floats  # per cluster: the mean cosine between its pairs and its centre
    resemblance: Floats  # per two clusters: the cosine between their centres
    by_typicality: list[Ints]  # per cluster: its sampled pairs, the nearest to its centre first


def shapes_of(space: Space, of_pair: Ints) -> Shapes:
    vectors, labels = space.vectors(space.blocks), of_pair[space.sample]
    count, assigned = int(of_pair.max()) + 1, np.flatnonzero(labels >= 0)
    sums = incidence(labels[assigned], assigned, (count, len(labels))).astype(np.float64) @ vectors
    to_centre = (vectors @ unit_rows(sums).T).toarray()
    members = [np.flatnonzero(labels == cluster) for cluster in range(count)]
    nearness = [to_centre[rows, cluster] for cluster, rows in enumerate(members)]
    return Shapes(
        np.array([near.mean() for near in nearness]),
        cosines((sums @ sums.T).toarray()),
        [
            space.sample[rows[np.argsort(-near.round(9), kind="stable")]]
            for rows, near in zip(members, nearness, strict=True)
        ],
    )
