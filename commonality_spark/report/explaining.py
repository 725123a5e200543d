"""An explanation in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from commonality_spark.errors import InputError
from commonality_spark.model.explanation import Explanation, Match
from commonality_spark.text.display import plain

_REASONS = {
    "no_text": "it has no text",
    "no_terms": "it has no term that the run kept",
    "one_off": "the run found no other report of its event",
}
_KEPT = "It stays although its score is no higher: the run grouped it with its neighbours."
_LEFT_OUT = "It stays out although its score is higher: the run judged it by its neighbours too."


@dataclass(frozen=True, repr=False)
class Explained(Explanation):
    """Prints as `commonality explain` does."""

    top: int  # the shares printed; the matches hold them all

    @staticmethod
    def of(explanation: Explanation, top: int) -> "Explained":
        if top < 0:
            raise InputError(f"--top must be 0 or more; got {top}.")
        return Explained(**vars(explanation), top=top)

    def __repr__(self) -> str:
        return "\n".join(map(plain, _lines(self, self.top)))


def _lines(explanation: Explanation, top: int) -> Iterator[str]:
    yield explanation.id + (f": {explanation.title}" if explanation.title else "")
    if explanation.duplicate_of:
        yield f"It is a copy of {explanation.duplicate_of}, and is scored as that article."
    if explanation.correction:
        yield f"An editor put it where it is, by correction {explanation.correction}."
    elif explanation.reason:
        yield f"It has no cluster: {_REASONS.get(explanation.reason, explanation.reason)}."
    yield from _level_lines(explanation, "cluster", top)
    if explanation.story_match != explanation.match:  # else the story is the cluster itself
        yield from _level_lines(explanation, "story", top)


def _level_lines(explanation: Explanation, noun: str, top: int) -> Iterator[str]:
    if noun == "story":
        own, match = explanation.story, explanation.story_match
        runner_up = explanation.story_runner_up
    else:
        own, match, runner_up = explanation.cluster, explanation.match, explanation.runner_up
    if own is None and noun == "story":
        yield from ("", "It has no story.")
    if match is None:
        return
    yield from _match_lines(f"Nearest {noun}" if own is None else noun.capitalize(), match, top)
    by_run = explanation.correction is None
    if by_run and explanation.by_neighbours and (own is not None) != (match.score > match.floor):
        yield _LEFT_OUT if own is None else _KEPT
    if runner_up is None:
        yield from ("", f"No other {noun} of its time shares a term or pair with it.")
        return
    yield from _match_lines("Runner-up story" if noun == "story" else "Runner-up", runner_up, top)
    if by_run and runner_up.score > match.score:
        grouped = explanation.by_neighbours and own is not None
        why = "the run also weighed neighbours and dates" if grouped else "its dates fit less well"
        yield f"The runner-up is more similar, but {why}."


def _match_lines(heading: str, match: Match, top: int) -> Iterator[str]:
    yield ""
    yield f"{heading} {match.cluster}: {match.name}"
    yield f"Score {match.score:.4f}; an unseen article joins above {match.floor:.4f}."
    yield f"{'share':>8} {'%':>5}  {'in cluster/in all':>17}  term or pair"
    for item in match.shares[:top]:
        held = f"{item.members:,}/{item.everywhere:,}"
        words = " + ".join(item.words)
        yield f"{item.share:8.4f} {100 * item.share / match.score:5.1f}  {held:>17}  {words}"
    if rest := match.shares[top:]:
        share = sum(item.share for item in rest)
        yield f"{share:8.4f} {100 * share / match.score:5.1f}  {'':17}  {len(rest):,} more"
