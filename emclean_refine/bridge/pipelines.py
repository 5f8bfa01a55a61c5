"""The column menu's "Prepare for a classifier". It needs no job, and takes no job's lock."""

from collections.abc import Callable, Mapping

from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json
from emclean_refine.openrefine.client import Client


def choose(client: Client, project: int, call: Json) -> Json:
    from emclean_refine.metalearn.choice import pipelines  # most bridges never need it

    sheet = client.read(project)
    choice = pipelines(sheet.text(), call["target"], metric=call["metric"], ignored=call["ignored"])
    return {**choice.summary(), "head": sheet.history.head}


def cleanse(client: Client, project: int, call: Json) -> Json:
    """Into a new project: the user's own stays as it is."""
    from emclean_refine.metalearn.cleansing import cleansed, fitted
    from emclean_refine.metalearn.examples import Examples
    from emclean_refine.metalearn.options import Search
    from emclean_refine.metalearn.spaces import Pipeline

    sheet = client.read(project)
    if sheet.history.head != call["head"]:
        raise InputError("The project has changed since this pipeline was chosen. Choose again.")
    examples = Examples.of(sheet.text(), call["target"], call["ignored"])
    table = cleansed(fitted(Pipeline.named(call["pipeline"]), examples, Search.seed), examples)
    name = f"{client.find(str(project))[1]} cleansed"
    return {"project": client.create(name, table), "name": name}


ACTIONS: Mapping[str, Callable[[Client, int, Json], Json]] = {
    "choose-pipeline": choose,
    "cleanse": cleanse,
}
