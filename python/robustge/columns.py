"""What a table's column names say about their roles, in data frames and files alike."""

import re
from collections.abc import Callable, Iterable, Sequence

SOURCE = {"source", "src", "from", "start", "origin", "sender", "citing", "parent"}
TARGET = {"target", "tgt", "trg", "dst", "dest", "destination", "to", "end", "receiver", "recipient"}
TARGET |= {"cited", "child"}
WEIGHT = {"weight", "weights", "wt", "w", "gewicht", "poids", "peso", "权重"}
AMOUNT = {"value", "count", "cnt", "n", "strength", "score", "rating", "freq", "frequency", "similarity"}
AMOUNT |= {"amount", "sign"}
TIME = {"time", "times", "timestamp", "ts", "t", "date", "datetime", "year", "month", "week", "day", "at"}
ID = {"id", "ids", "node", "nodes", "vertex", "key", "nodeid", "uid", "uuid"}
ROW_NUMBER = {"index", "idx", "unnamed", "row", "rowid", "no", "nr"}
KIND = {"type", "kind", "label", "class", "category", "group", "layer", "relation", "color", "colour"}
# A larger one of these means a weaker tie.
DISTANCE = {"distance", "dist", "length", "cost", "km", "miles", "rank"}
_FILLER = {"id", "node", "vertex", "name", "label", "key", "edge"}
_THINGS = {"user", "item", "product", "customer", "account", "person", "author", "paper", "movie", "actor"}
_THINGS |= {"gene", "protein", "page", "follower", "followee", "subject", "object", "head", "tail", "new"}
_HEADINGS = SOURCE | TARGET | WEIGHT | AMOUNT | TIME | ID | ROW_NUMBER | KIND | DISTANCE | _FILLER | _THINGS


def words(name: str) -> list[str]:
    """`FromNodeId`, `from_node_id` and `FROM NODE ID` all give from, node, id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def mentions(name: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def listed(names: Iterable[object], limit: int = 8) -> str:
    quoted = [f"'{name}'" for name in names]
    return ", ".join(quoted[:limit]) + (f" and {len(quoted) - limit:,} more" if len(quoted) > limit else "")


def is_row_number(name: str) -> bool:
    return ROW_NUMBER.issuperset(word for word in words(name) if not word.isdigit()) and not name.isdigit()


def is_id(name: str) -> bool:
    return bool(words(name)) and words(name)[-1] in ID


def is_heading(cell: str) -> bool:
    """Whether a cell is made of words that name columns. `node 7` could as well be an id."""
    spelled = [word.removesuffix("id") or word for word in words(cell)]
    return bool(spelled) and _HEADINGS.issuperset(spelled)


def is_total(cell: object) -> bool:
    return words(str(cell)) in (["total"], ["totals"], ["grand", "total"], ["sum"])


def named_ends(names: Sequence[str]) -> tuple[str, str] | None:
    """The source and target columns, if the names tell."""
    spelled = {name: re.sub(r"(node|vertex)?id$", "", "".join(words(name))) for name in names}
    for source, target in ({"source"}, {"target"}), (SOURCE - {"start"}, TARGET - {"end"}):
        found = [
            [
                name
                for name in names
                if spelled[name] in role or set(words(name)) - _FILLER <= role & {*words(name)} != set()
            ]
            for role in (source, target)
        ]
        if all(found):
            return found[0][0], found[1][0]
    usable = [name for name in names if not mentions(name, TIME | WEIGHT)]
    sources, targets = ([name for name in usable if mentions(name, role)] for role in (SOURCE, TARGET))
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    return None


def edge_ends(names: Sequence[str]) -> tuple[str, str]:
    """The source and target columns: by name, else the first two that could hold vertices."""
    usable = [
        name
        for name in names
        if not is_row_number(name)
        and words(name) not in (["id"], ["edge", "id"])
        and not mentions(name, WEIGHT)
    ]
    first, second, *_ = usable if len(usable) >= 2 else names
    return named_ends(names) or (first, second)


def weight_candidates(names: Sequence[str], is_numeric: Callable[[str], bool]) -> list[str]:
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
        or plausible
    )


def used_columns(source: str, target: str, weight: str | None) -> str:
    weighted = "unweighted" if weight is None else f"weighted by '{weight}'"
    return f"Edges run from column '{source}' to '{target}', {weighted}."
