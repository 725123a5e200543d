"""Which clusters are about like things."""

import numpy as np
from scipy import sparse

from commonality_spark.core import ragged

RELATED = 5
TERMS = 10  # of a cluster's salient ones, the heaviest
LEAST_COSINE = 0.2
CLUSTERS_A_TERM = 16  # only these can be found through it, which keeps the cost linear


def related_clusters(terms: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of (cluster, related one), by cluster and then closest first.

    The arguments have a row a cluster, of its salient terms (padded with -1) and their weights.
    """
    terms, weights = terms[:, :TERMS], weights[:, :TERMS]
    cluster, term = np.nonzero(terms >= 0)[0], terms[terms >= 0]
    weight = weights[terms >= 0] / np.linalg.norm(weights, axis=1)[cluster]
    shape = len(terms), term.max(initial=0) + 1
    order = np.argsort(term - weight / 2, kind="stable")
    kept = order[ragged.ranks(term[order]) < CLUSTERS_A_TERM]
    findable = sparse.csr_matrix((weight[kept], (term[kept], cluster[kept])), shape[::-1])
    cosines = (sparse.csr_matrix((weight, (cluster, term)), shape) @ findable).tocoo()
    close = np.flatnonzero((cosines.data >= LEAST_COSINE) & (cosines.row != cosines.col))
    close = close[np.lexsort((cosines.col[close], -cosines.data[close], cosines.row[close]))]
    close = close[ragged.ranks(cosines.row[close]) < RELATED]
    return cosines.row[close], cosines.col[close]
