"""The templates. Whatever they are given is escaped, so users' text stays text."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # in XML


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("emclean_refine.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: f"{100 * share:.1f}"
    environment.filters["points"] = lambda change: f"{100 * change:+.1f}".replace("-", "\u2212")
    return UNWRITABLE.sub("\ufffd", environment.get_template(template).render(values))
