import pandas as pd

from emclean_refine.features.pairing import guess


def pairs(left, right):
    return [(a.left, a.right) for a in guess(pd.DataFrame(left), pd.DataFrame(right))]


def test_columns_pair_by_name_then_by_content_and_strangers_stay_apart():
    left = {"Zip Code": ["1", "2"], "title": ["red fox", "blue owl"], "shelf": ["q7", "q9"]}
    right = {"name": ["blue owl", "the red fox"], "zip_code": ["8", "9"], "seller": ["al", "bo"]}
    assert pairs(left, right) == [("Zip Code", "zip_code"), ("title", "name")]


def test_lone_columns_pair_whatever_they_hold():
    assert pairs({"firm": ["a"]}, {"vendor": ["b"]}) == [("firm", "vendor")]
