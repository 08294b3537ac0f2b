"""What a table's column names say about their roles, in data frames and files alike."""

import re
from collections.abc import Callable, Sequence

SOURCE = {"source", "src", "from", "start", "origin", "sender", "citing", "parent"}
TARGET = {"target", "tgt", "trg", "dst", "dest", "destination", "to", "end", "receiver", "recipient"}
TARGET |= {"cited", "child"}
WEIGHT = {"weight", "weights", "wt", "w", "gewicht", "poids", "peso", "权重"}
AMOUNT = {"value", "count", "cnt", "n", "strength", "score", "rating", "freq", "frequency", "similarity"}
AMOUNT |= {"amount", "sign"}
TIME = {"time", "times", "timestamp", "ts", "t", "date", "datetime", "year", "month", "week", "day", "at"}
TIME |= {"since", "until", "created", "updated"}
ID = {"id", "ids", "node", "nodes", "vertex", "key", "nodeid", "uid", "uuid"}
ROW_NUMBER = {"index", "idx", "unnamed", "row", "rowid", "no", "nr"}
KIND = {"type", "kind", "label", "class", "category", "group", "layer", "relation", "color", "colour"}
# A larger one of these means a weaker tie.
DISTANCE = {"distance", "dist", "length", "cost", "km", "miles", "rank"}
_FILLER = {"id", "node", "vertex", "name", "label", "key", "edge"}
USER = {"user", "customer", "author", "actor"}
ITEM = {"item", "product", "movie", "film", "book", "paper"}
_THINGS = USER | ITEM | {"account", "person"}
_THINGS |= {"gene", "protein", "page", "follower", "followee", "subject", "object", "head", "tail", "new"}
_HEADINGS = SOURCE | TARGET | WEIGHT | AMOUNT | TIME | ID | ROW_NUMBER | KIND | DISTANCE | _FILLER | _THINGS


def words(name: str) -> list[str]:
    """`FromNodeId`, `from_node_id` and `FROM NODE ID` all give from, node, id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def stems(name: str) -> list[str]:
    """Words without a glued suffix: `userid` gives user, and `fromnodeid` from."""
    return [re.sub(r"(?<=.{2})(node|vertex)?id$", "", word) for word in words(name)]


def mentions(name: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def is_row_number(name: str) -> bool:
    spelled = [word for word in words(name.removesuffix("_level_0__")) if not word.isdigit()]
    return ROW_NUMBER.issuperset(spelled) if spelled else not words(name)


def is_id(name: str) -> bool:
    return bool(words(name)) and words(name)[-1] in ID


def is_heading(cell: str) -> bool:
    """Whether a cell is made of words that name columns. `node 7` could as well be an id."""
    return bool(spelled := stems(cell)) and _HEADINGS.issuperset(spelled)


def is_total(cell: object) -> bool:
    return words(str(cell)) in (["total"], ["totals"], ["grand", "total"], ["sum"])


def named_ends(names: Sequence[str]) -> tuple[str, str] | None:
    """The source and target columns, if the names tell."""
    core = {name: "".join(word for word in stems(name) if word not in _FILLER) for name in names}
    for roles in ({"source"}, {"target"}), (SOURCE - {"start"}, TARGET - {"end"}):
        sources, targets = ([name for name in names if core[name] in role] for role in roles)
        if sources and targets:
            return sources[0], targets[0]
    usable = [name for name in names if not mentions(name, TIME | WEIGHT)]
    sources, targets = ([name for name in usable if mentions(name, role)] for role in (SOURCE, TARGET))
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    return None


def edge_ends(names: Sequence[str]) -> tuple[str, str] | None:
    """The source and target columns: by name, else the first two that could hold vertices. None in doubt."""
    if found := named_ends(names):
        return found
    own_ids = [name for name in names if words(name) in (["id"], ["edge", "id"])]
    usable = [
        name for name in names if not (is_row_number(name) or name in own_ids or mentions(name, WEIGHT))
    ]
    first, second, *_ = usable if len(usable) >= 2 else names
    # In id, friend_id, since, the first column is an end, not the edge's number.
    if own_ids and len(usable) >= 2 and is_id(first) and not is_id(second):
        return None
    return (
        None
        if any(is_heading(name) and mentions(name, TIME | WEIGHT) for name in (first, second))
        else (first, second)
    )


def weight_candidates(
    names: Sequence[str],
    is_numeric: Callable[[str], bool],
    is_flag: Callable[[str], bool] = lambda name: False,
) -> list[str]:
    """The likeliest weight columns among those that are not ends. More than one is an ambiguity."""
    plausible = [
        name
        for name in names
        if not (is_row_number(name) or mentions(name, TIME | ID | KIND | DISTANCE)) and is_numeric(name)
    ]
    return (
        [name for name in names if words(name) == ["weight"]]
        or [name for name in names if mentions(name, WEIGHT)]
        or [name for name in plausible if mentions(name, AMOUNT)]
        or [name for name in plausible if not is_flag(name)]
    )


def used_columns(source: str, target: str, weight: str | None) -> str:
    weighted = "unweighted" if weight is None else f"weighted by '{weight}'"
    return f"Edges run from column '{source}' to '{target}', {weighted}."
