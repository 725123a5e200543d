"""The paper's method, literally, on dense matrices. It shares no code with the package.

A document is a list of sentences, and a sentence is a list of terms.
"""

import math
from collections import Counter

import numpy as np


def matrix(document, terms):
    """S (1)."""
    column = {term: place for place, term in enumerate(terms)}
    rows = np.zeros((len(document), len(terms)))
    for row, sentence in zip(rows, document, strict=True):
        row[[column[term] for term in sentence if term in column]] = 1
    return (rows.T @ rows).astype(np.int16)


def cosine(left, right):
    left, right = left.astype(float).ravel(), right.astype(float).ravel()
    norms = np.sqrt(left @ left) * np.sqrt(right @ right)
    return left @ right / norms if norms else 0.0


def commonality(matrices, linear=False):
    """(6) and (7), in Python's unbounded integers as far as they go."""
    entries = [(np.diag(each) if linear else each).astype(object) for each in matrices]
    count = len(entries)
    shared = np.prod(entries, axis=0).sum()
    if shared == 0:
        return 0.0
    log_sizes = sum(math.log((each**count).sum()) / count for each in entries)
    return math.exp((math.log(shared) - log_sizes) / (count - 1))


class Corpus:
    """Documents in the order of their ids, and terms in the order of their code points."""

    def __init__(self, documents, settings):
        self.settings = settings
        held = Counter(term for document in documents for term in set().union(*document))
        self.terms = sorted(term for term in held if held[term] >= settings.min_df)
        self.S = np.array([matrix(document, self.terms) for document in documents])
        self.U0 = (self.S > 0).sum(axis=0)
        self.norms = np.array([np.linalg.norm(each) for each in self.S])
        self.diagonal_norms = np.array([np.linalg.norm(np.diag(each)) for each in self.S])

    def q(self, members, a):
        """Q^A (13, 14) and U."""
        Q, U = np.zeros(self.U0.shape), np.zeros(self.U0.shape, int)
        for member in members:
            held = self.S[member] > 0
            Q[held] += np.log(self.S[member][held].astype(float))
            U += held
        common = np.diag(U) > a
        return Q * np.outer(common, common), U

    def specific(self, U, features, frequent, best):
        """The (m, n) among `features` that section 4.3 calls specific."""
        if not features:
            return []
        concentration = {feature: U[feature] / self.U0[feature] for feature in features}
        ranked = sorted(features, key=lambda feature: (-U[feature], feature))[:frequent]
        highest = sorted((concentration[feature] for feature in ranked), reverse=True)[:best]
        threshold = sum(highest) / len(highest) / self.settings.alpha
        return [feature for feature in features if concentration[feature] >= threshold - 1e-9]

    def profile(self, members):
        """z·Q^A."""
        Q, U = self.q(members, self.settings.beta * len(members))
        held = list(map(tuple, np.argwhere(np.triu(U)).tolist()))
        terms = [(m, n) for m, n in held if m == n]
        pairs = [(m, n) for m, n in held if m < n]
        if self.settings.specificity:
            terms, pairs = self.specific(U, terms, 30, 5), self.specific(U, pairs, 100, 50)
        z = np.zeros(Q.shape)
        for m, _ in terms:
            z[m, m] = 1
        for m, n in pairs:
            z[m, n] = z[n, m] = self.settings.z_pair
        return z * Q

    def similarities(self, profile, linear=False):
        """(16), or (15), of every document."""
        if linear:
            profile = np.diag(np.diag(profile))
        held = profile != 0
        products = self.S[:, held] @ profile[held].astype(float)
        norms = np.linalg.norm(profile) * (self.diagonal_norms if linear else self.norms)
        return np.divide(products, norms, out=np.zeros(len(norms)), where=norms > 0)

    def grow(self, members):
        for _ in range(self.settings.max_scorings):
            scores = self.similarities(self.profile(members), self.settings.model == "linear")
            size, members = len(members), np.flatnonzero(scores >= self.settings.cl_th)
            if len(members) == size:
                break
        return scores

    def cluster(self):
        """Steps 1 to 5: each kept cluster's similarity to every document."""
        settings = self.settings
        found, shrinks = [], []
        residual = list(range(len(self.S)))
        while True:
            Q, _ = self.q(residual, 0)
            closeness = self.similarities(Q - np.diag(np.diag(Q)))
            ranked = sorted(residual, key=lambda each: (-round(closeness[each], 12), each))
            neighbourhoods = [
                # A cosine of integers can equal the threshold exactly, whatever the rounding.
                np.flatnonzero(self.similarities(self.S[candidate]) >= settings.nei_th - 1e-14)
                for candidate in ranked[: settings.candidates]
            ]
            found.append(self.grow(max(neighbourhoods, key=len)))
            left = [each for each in residual if found[-1][each] <= settings.res_th]
            shrinks.append(len(residual) - len(left))
            residual = left
            if not residual:
                break
            if len(shrinks) > 1 and max(shrinks[-2:]) <= settings.min_shrink:
                found.pop()
                break
        while len(found) > 1:
            member = np.array(found) >= settings.cl_th
            importance = (member & (member.sum(axis=0) == 1)).sum(axis=1)
            if importance.min() >= settings.min_importance:
                break
            del found[importance.argmin()]
        return np.array(found)


def exclusive(scores):
    """Step 6: each document's cluster, or -1."""
    return np.where(scores.max(axis=0) > 0, scores.round(12).argmax(axis=0), -1)
