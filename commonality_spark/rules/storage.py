"""A rule set as JSON. People edit it, so reading checks everything and says where."""

import json
from collections.abc import Collection
from dataclasses import asdict, fields
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from commonality_spark.errors import InputError
from commonality_spark.rules.ruleset import HeldOut, Rule, RuleSet, Word
from commonality_spark.rules.words import folded_forms, needs_capitals, terms_of
from commonality_spark.settings.analysis import LANGUAGES
from commonality_spark.settings.rules import LEVELS
from commonality_spark.text.analyser import FIRST_REVISION, Analyser

FORMAT_VERSION = 2

_FILE = {
    **{"format_version": int, "analyser": dict, "notes": list[str], "classes": list[str]},
    **{"parents": dict, "level": str, "clusters": dict, "held_out": dict},
    **{"rules": list, "words": dict},
}
_RULE = {
    **{"id": str, "label": str, "in_title": list[str], "present": list[str], "absent": list[str]},
    **{"parent": str, "covered": int, "correct": int},
}
_WORD = {"term": str, "forms": list[str], "capitals": bool}
_HELD_OUT = {"members": int, "matched": int, "right": int}
_KINDS: dict[Any, str] = {
    int: "a whole number",
    str: "text in quotes",
    bool: "true or false",
    dict: "an object {...}",
    list: "a list [...]",
    list[str]: 'a list like ["a", "b"]',
}


def to_json(ruleset: RuleSet) -> str:
    """One rule or word a line."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def block(value: Any) -> str:
        if isinstance(value, dict) and value:
            items = (f"\n    {line(key)}: {line(item)}" for key, item in value.items())
            return "{" + ",".join(items) + "\n  }"
        if isinstance(value, list) and value:
            return "[" + ",".join(f"\n    {line(item)}" for item in value) + "\n  ]"
        return line(value)

    parts: dict[str, Any] = {"format_version": FORMAT_VERSION} | asdict(ruleset)
    parts["rules"] = [
        {key: rule[key] for key in _RULE if rule[key] not in (None, ())} for rule in parts["rules"]
    ]
    for word in parts["words"].values():
        if not word["capitals"]:
            del word["capitals"]
    keys = (key for key in _FILE if ruleset.clusters or key not in ("level", "held_out"))
    return "{\n" + ",\n".join(f'  "{key}": {block(parts[key])}' for key in keys) + "\n}\n"


def from_json(data: bytes, source: str) -> RuleSet:
    try:
        parsed = json.loads(data, object_pairs_hook=_without_repeats)
        json.dumps(parsed, ensure_ascii=False).encode()  # refuses half a surrogate pair
        return _ruleset(parsed)
    except ValueError as error:
        raise InputError(f"{source} is not JSON in UTF-8: {error}.") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _ruleset(parsed: Any) -> RuleSet:
    version = parsed.get("format_version") if isinstance(parsed, dict) else None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f'"format_version" is {json.dumps(version)}, and this program reads rule files of '
            f"version 1 to {FORMAT_VERSION}. Name a file written by `rules learn`, or upgrade."
        )
    _checked(parsed, _FILE, "the file", ("classes", "rules"))
    analyser = _analyser(parsed.get("analyser", {}))

    classes, parents = tuple(parsed["classes"]), parsed.get("parents", {})
    for name, group in _checked(parents, dict.fromkeys(parents, list[str]), '"parents"').items():
        for label in group:
            _known(label, classes, f'the parent {name!r} holds what "classes" lacks')
    clusters = parsed.get("clusters", {})
    _checked(clusters, dict.fromkeys(clusters, str), '"clusters"', classes if clusters else ())
    if not all(label.isascii() and label.isdigit() and len(label) < 19 for label in clusters):
        raise InputError('the keys of "clusters" must be cluster ids, such as "12".')

    rules = tuple(
        _rule(rule, place, classes, parents) for place, rule in enumerate(parsed["rules"], 1)
    )
    groups = {name: tuple(group) for name, group in parents.items()}
    _known(level := parsed.get("level", "event"), LEVELS, '"level" is unknown')
    ruleset = RuleSet(
        analyser,
        classes,
        rules,
        words=_words(parsed.get("words", {}), rules, analyser, parsed["format_version"]),
        parents=groups,
        clusters=clusters,
        notes=tuple(parsed.get("notes", ())),
        level=level,
        held_out={label: _held_out(label, c) for label, c in parsed.get("held_out", {}).items()},
    )
    _check_order(ruleset)
    return ruleset


def _analyser(given: Any) -> Analyser:
    lists = ("title_prefixes", "title_suffixes")
    kinds = {item.name: list[str] if item.name in lists else item.type for item in fields(Analyser)}
    values = _checked(given, kinds, '"analyser"')
    values |= {name: tuple(values.get(name, ())) for name in lists}
    values.setdefault("revision", FIRST_REVISION)
    analyser = Analyser(**values)
    _known(analyser.language, LANGUAGES, '"analyser" has an unknown language')
    return analyser


def _held_out(label: str, given: Any) -> HeldOut:
    where = f'"held_out" of {label!r}'
    counts = HeldOut(**_checked(given, _HELD_OUT, where, _HELD_OUT))
    if not 0 <= counts.right <= min(counts.matched, counts.members):
        raise InputError(f'in {where}, "right" must be from 0 to the other counts. Take it out.')
    return counts


def _rule(given: Any, place: int, classes: Collection[str], parents: dict[str, Any]) -> Rule:
    where = f"rule number {place}"
    if isinstance(given, dict) and "id" in given:
        where += f" ({given['id']})"
    values = _checked(given, _RULE, where, ("label",))
    lists: dict[str, Any] = {key: tuple(values[key]) for key in values if _RULE[key] == list[str]}
    rule = Rule(**values | lists | {"id": values.get("id", f"#{place}")})
    _known(rule.label, classes, f'{where} has a label that "classes" lacks')
    if rule.parent is not None:
        _known(rule.parent, parents, f'{where} has a parent that "parents" lacks')
        _known(rule.label, parents[rule.parent], f"{where} has a label outside its parent")
    return rule


def _words(
    given: dict[str, Any], rules: tuple[Rule, ...], analyser: Analyser, version: int
) -> dict[str, Word]:
    """The listed words, and those that were written into a rule by hand."""
    words = {}
    for name, word in given.items():
        _checked(word, _WORD, f"the word {name!r}", ("term", "forms"))
        words[name] = Word(
            word["term"], tuple(word["forms"]) or (name,), word.get("capitals", False)
        )
    added = {w: rule for rule in rules for w in rule.words if w not in words}
    for (name, rule), terms in zip(added.items(), terms_of(analyser, list(added)), strict=True):
        if not terms:
            raise InputError(
                f"rule {rule.id} has {name!r}, which the analysis drops as a stop word, a single "
                "letter or (in Japanese) no noun. Take it out."
            )
        if len(terms) > 1:
            raise InputError(
                f"rule {rule.id} has {name!r}, which is several words. List each alone."
            )
        known = {form for word in words.values() if word.term == terms[0] for form in word.forms}
        own = folded_forms(analyser, {(terms[0], name)})[terms[0]]
        capitals = version > 1 and name.isupper() and needs_capitals(analyser, terms[0])
        words[name] = Word(terms[0], tuple(sorted(known.union(own))), capitals)
    return words


def _check_order(ruleset: RuleSet) -> None:
    ids: set[str] = set()
    in_parents: set[str] = set()
    default = None
    for rule in ruleset.rules:
        if rule.id in ids:
            raise InputError(f"two rules have the id {rule.id!r}. Change one, or leave its id out.")
        ids.add(rule.id)
        if default and not (rule.kind == "leaf" and rule.label in in_parents):
            raise InputError(
                f"rule {rule.id} can never fire, as rule {default} before it has no conditions. "
                "Move it up."
            )
        present = {ruleset.words[word].term for word in rule.in_title + rule.present}
        if any(ruleset.words[word].term in present for word in rule.absent):
            raise InputError(f"rule {rule.id} has one word both present and absent. Take one out.")
        in_parents.update(ruleset.parents.get(rule.parent or "", ()))
        if rule.kind == "default":
            default = rule.id


def _checked(
    value: Any, kinds: dict[str, Any], where: str, required: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{where} must be {_KINDS[dict]}; got {json.dumps(value)}.")
    for key, item in value.items():
        _known(key, kinds, f"{where} has an unknown key")
        kind = kinds[key]
        if type(item) is not (get_origin(kind) or kind) or any(
            type(element) is not inner for inner in get_args(kind) for element in item
        ):
            got = json.dumps(item, ensure_ascii=False)
            raise InputError(f'in {where}, "{key}" must be {_KINDS[kind]}; got {got:.80}.')
    for key in required:
        if key not in value:
            raise InputError(f'{where} has no "{key}". Add it.')
    return value


def _known(name: str, known: Collection[str], problem: str) -> None:
    if name not in known:
        near = get_close_matches(name, list(known), 1)
        cure = f"Did you mean {near[0]!r}?" if near else f"There are: {', '.join(known):.300}."
        raise InputError(f"{problem}: {name!r}. {cure}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in merged:
            raise InputError(f'"{key}" stands twice in one object. Keep one.')
        merged[key] = value
    return merged
