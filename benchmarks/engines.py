"""F1 on the official test splits, for builtin and for Magellan's forest. Needs the extra."""

import time

from common import arguments, header, load, row

import emclean_refine

PUBLISHED = {  # Ditto; with a star, R-SupCon
    "amazon-google": "79.3*",
    "abt-buy": "94.3*",
    "walmart-amazon": "86.8",
    "dblp-acm": "99.0",
    "dirty-walmart-amazon": "85.7",
    "dirty-dblp-acm": "99.0",
    "beer": "",
    "itunes-amazon": "",
    "dirty-itunes-amazon": "",
}

data = arguments(__doc__).parse_args().data
header("Set", "Magellan's forest", "Published", "builtin", "95% interval", "Seconds")
for name, published in PUBLISHED.items():
    task = load(data / f"dm-{name}", "labels")
    start = time.perf_counter()
    ours = emclean_refine.evaluate(*task)
    seconds = time.perf_counter() - start
    theirs = emclean_refine.evaluate(*task, engine="magellan")
    interval = " to ".join(f"{100 * end:.1f}" for end in ours.interval)
    figures = (f"{100 * result.f1:.1f}" for result in (theirs, ours))
    row(name, next(figures), published, next(figures), interval, f"{seconds:.1f}")
