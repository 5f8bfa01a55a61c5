import random
import string

import pytest

import emclean_refine
from emclean_refine.features.differences import differences

NOISES = {
    "letters": lambda rng: "".join(rng.choices(string.ascii_lowercase + " ", k=rng.randint(5, 60))),
    "digits": lambda rng: str(rng.randrange(10**4)),
    "words": lambda rng: " ".join(rng.choices("red green blue dark pale old new".split(), k=3)),  # noqa: SIM905
}


def with_noise(frames, kind, seed=0):
    rng = random.Random(seed)
    *tables, labels = frames
    noisy = (table.assign(noise=[NOISES[kind](rng) for _ in table.index]) for table in tables)
    return *(table[["noise", *tables[0]]] for table in noisy), labels


@pytest.mark.parametrize("cleaned", [[], ["title"]])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", NOISES)
def test_noise_ranks_last_by_default(frames, kind, seed, cleaned):
    ranking = emclean_refine.rank(*with_noise(frames, kind, seed), "enhanced", cleaned)
    assert ranking.iloc[-1][["attribute", "score"]].tolist() == ["noise", 0]


def test_a_named_measure_is_counted_unbinned_even_where_that_flatters_noise(frames):
    ranking = emclean_refine.rank(*with_noise(frames, "letters"), "basic", measures=["noise=jaro"])
    assert ranking["attribute"][0] == "noise"


def test_enhanced_sees_that_a_copy_of_a_solution_adds_little(frames):
    *tables, labels = frames
    copied = [table.assign(copy=table["title"]) for table in tables]

    def score(strategy):
        ranking = emclean_refine.rank(*copied, labels, strategy, ["title"], measures=["jaccard"])
        return ranking.set_index("attribute")["score"]["copy"]

    assert score("basic") > 0.3
    assert score("enhanced") == 0


def test_an_empty_attribute_is_reported_and_comes_last(frames):
    left, right, labels = frames
    few = labels.groupby("label").head(5)
    ranking = emclean_refine.rank(left.assign(author=""), right, few)
    assert ranking.iloc[-1][["attribute", "empty"]].tolist() == ["author", True]
    assert ranking["score"].notna().all()


def test_a_strategy_plugs_in_through_its_entry_point(frames, tmp_path, monkeypatch):
    (tmp_path / "cheap.py").write_text(
        "class Cheapest:\n"
        "    def scores(self, situation):\n"
        "        return {name: -situation.costs.get(name, 60) for name in situation.candidates}\n"
    )
    (about := tmp_path / "cheap-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: cheap\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[emclean_refine.strategies]\ncheap = cheap:Cheapest\n")
    monkeypatch.syspath_prepend(tmp_path)
    ranking = emclean_refine.rank(
        *frames, "cheap", skipped=["author"], costs={"year": 1, "publisher": 2}
    )
    assert ranking["attribute"].tolist() == ["year", "publisher", "title"]


def test_differences_mark_what_the_other_text_lacks():
    left, right = differences("The Salt Road", "[After The Mill] The Salt Road")
    assert left == [{"text": "The Salt Road", "differs": False}]
    assert [piece["text"] for piece in right if piece["differs"]] == ["[After The Mill] "]
