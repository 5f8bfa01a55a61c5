"""Fitting a recipe to the tables at hand, and checking all of it before anything changes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.job import Attribute, Json, Side
from emclean_refine.openrefine import expressions, operations
from emclean_refine.recipes.layout import Layout
from emclean_refine.recipes.recipe import Edit, Recipe, RecipeStep

MOST_FAULTS = 8
LONGEST_DESCRIPTION = 100


@dataclass(frozen=True)
class Choices:
    renames: Sequence[tuple[str, str]] = ()  # old and new; `left:` or `right:` may lead the old
    skip: Collection[int] = ()
    trust: bool = False
    table: Side | None = None  # replay only this table's steps, on the one table given
    dry_run: bool = False


@dataclass
class Plan:
    steps: dict[int, RecipeStep] = field(default_factory=dict)  # by number, for the tables at hand
    attributes: list[Attribute] = field(default_factory=list)
    extras: dict[Side, list[str]] = field(default_factory=dict)  # columns new to the recipe
    ignored: dict[Side, list[str]] = field(default_factory=dict)
    certain: bool = True  # else a step needs a column that only the data can bring about
    contained: bool = True  # no step runs code or reaches beyond its table

    def fitted(self, side: Side, operation: Json, columns: Sequence[str]) -> Json:
        """An operation for a table with these columns: perhaps more, or fewer, than it was for."""
        fitted = dict(operation)
        for key in operations.index_keys(fitted):
            if fitted.get(key):
                fitted[key] = min(fitted[key], len(columns) - (key == "index"))
        if fitted["op"] == "core/column-reorder":  # which removes any column that it does not list
            fitted["columnNames"] = list(dict.fromkeys(fitted["columnNames"] + self.extras[side]))
        return fitted


def title(number: int, step: RecipeStep) -> str:
    cut = "..." if len(step.description) > LONGEST_DESCRIPTION else ""
    return f"Step {number} ({step.description[:LONGEST_DESCRIPTION]}{cut})"


def sides(recipe: Recipe, given: Collection[Side], choices: Choices) -> dict[Side, Side]:
    """For each of the recipe's tables that is replayed, the input that it is replayed on."""
    if choices.table:
        if len(given) > 1:
            raise InputError("--table chooses the steps for one table. Name just that table.")
        if choices.table not in recipe.tables:
            raise InputError(f"The recipe has no {choices.table} table.")
        return {choices.table: "left"}
    numbered = enumerate(recipe.steps, 1)
    if unplaced := [n for n, s in numbered if s.table not in given and n not in choices.skip]:
        raise InputError(
            f"Step {unplaced[0]} is for the right table. Name both tables or, to replay the steps "
            "of one, pass --table left or --table right."
        )
    return {side: side for side in recipe.tables if side in given}


def make(
    recipe: Recipe,
    columns: Mapping[Side, list[str]],
    names: Mapping[Side, str],
    choices: Choices,
    alone: Collection[Side] = (),
) -> Plan:
    """The steps to run, or an error that names each one that cannot.

    `alone` are the tables that will be in an OpenRefine without the user's other projects.
    """
    if absent := sorted(set(choices.skip) - set(range(1, len(recipe.steps) + 1))):
        raise InputError(f"--skip {absent[0]}: the recipe has {len(recipe.steps)} steps.")
    placed = sides(recipe, columns, choices)
    renames = _renames(choices.renames, columns)
    rename = {side: partial(_rename, renames[side]) for side in columns}
    plan = Plan(extras={side: [] for side in columns})
    for own, side in placed.items():
        if (known := recipe.tables[own].columns) is not None:
            expected = set(map(rename[side], known))
            plan.extras[side] = [column for column in columns[side] if column not in expected]
    if recipe.tables.keys() == columns.keys():
        plan.ignored = {s: list(map(rename[s], each.ignored)) for s, each in recipe.tables.items()}
        far = rename.get("right", rename["left"])
        plan.attributes = [
            Attribute(rename["left"](a.left), far(a.right)) for a in recipe.attributes
        ]

    layouts = {side: Layout(each) for side, each in columns.items()}
    faults = []
    for number, step in enumerate(recipe.steps, 1):
        if number in choices.skip or step.table not in placed:
            continue
        side = placed[step.table]
        step = replace(step.renamed(rename[side]), table=side)
        change, layout = step.change, layouts[side]
        found = _missing(step, layout, names[side])
        plan.certain &= set(step.needs) <= set(layout.columns)
        if not isinstance(change, Edit):
            if (
                change["op"] == "core/column-rename"
                and len(set(operations.renames(change) or ())) == 1
            ):
                continue  # the table has the new name already, as --map said
            found = found or _taken(change, layout, names[side])
            found = found or _unsafe(change, choices.trust, side in alone)
            plan.contained &= not operations.reach(change)
            layout.apply(
                plan.fitted(side, change, layout.columns) if "columnNames" in change else change
            )
        if found:
            faults.append(f"{title(number, step)} {found} leave it out with --skip {number}.")
        plan.steps[number] = step
    refuse(faults)
    return plan


def refuse(faults: Sequence[str]) -> None:
    if faults:
        more = [f"And {len(faults) - MOST_FAULTS} more."] if len(faults) > MOST_FAULTS else []
        raise InputError(" ".join(["Nothing was changed.", *faults[:MOST_FAULTS], *more]))


def _missing(step: RecipeStep, layout: Layout, name: str) -> str | None:
    if missing := [column for column in step.needs if not layout.may_have(column)]:
        return (
            f"needs the column {listed(missing)}, and by then {name} has {listed(layout.columns)}. "
            f'Say what it is called with --map "{missing[0]}=NEW", or'
        )
    return None


def _taken(operation: Json, layout: Layout, name: str) -> str | None:
    if taken := [
        column for column in operations.made(operation).values() if column in layout.columns
    ]:
        return (
            f"makes the column {listed(taken)}, which {name} has already. "
            f'Give the new one another name with --map "{taken[0]}=NEW", or'
        )
    return None


def _unsafe(operation: Json, trust: bool, alone: bool) -> str | None:
    if (reach := operations.reach(operation)) and not trust:
        return f"{reach}. If you trust the recipe, pass --trust; or"
    if alone and any(expressions.calls(e, "cross") for e in operations.expressions_of(operation)):
        return "reads another project. Name the OpenRefine that has it with --url, or"
    return None


def _renames(
    given: Sequence[tuple[str, str]], columns: Mapping[Side, list[str]]
) -> dict[Side, dict[str, str]]:
    """Each goes to the tables that it suits best: those with the new name and not the old."""
    found: dict[Side, dict[str, str]] = {side: {} for side in columns}
    for old, new in given:
        prefix, _, rest = old.partition(":")
        named = [side for side in columns if side == prefix and rest]
        old = rest if named else old
        fit = {
            side: (new in each, new in each and old not in each) for side, each in columns.items()
        }
        for side in named or [side for side in columns if fit[side] == max(fit.values())]:
            found[side][old] = new
    return found


def _rename(renames: Mapping[str, str], column: str) -> str:
    """A column's new name. The parts of a split column follow it."""
    whole, _, part = column.rpartition(" ")
    if column not in renames and part.isdecimal() and (base := _rename(renames, whole)) != whole:
        return f"{base} {part}"
    return renames.get(column, column)
