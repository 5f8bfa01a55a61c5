"""Writes docs/commands.md from the commands themselves."""

from pathlib import Path

import click

from emclean_refine.cli import main

PAGE = Path(__file__).parents[1] / "docs/commands.md"
TOP = """# Commands

<!-- Written by `python -m tests.reference`. -->

Results go to stdout, as JSON with `--json`, where F1 runs from 0 to 1. Progress and messages go to
stderr. Bad input exits with 2.

For completion, add this to `~/.bashrc`, or the like with `zsh_source` or `fish_source`:

```sh
eval "$(_EMCLEAN_REFINE_COMPLETE=bash_source emclean-refine)"
```
"""


def page():
    top = click.Context(main, info_name=main.name, terminal_width=100, **main.context_settings)
    contexts = [top, *(click.Context(c, top, name) for name, c in sorted(main.commands.items()))]
    return TOP + "".join(f"\n## {c.info_name}\n\n```text\n{c.get_help()}\n```\n" for c in contexts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
