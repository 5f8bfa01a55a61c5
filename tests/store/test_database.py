import pytest

from emclean_refine.model.errors import JobError
from emclean_refine.model.job import Version
from emclean_refine.store.database import FILE, FORMAT, Store, holds_job
from emclean_refine.store.versions import BLOCK_ROWS, Versions


def test_a_job_whose_creation_failed_is_no_job(tmp_path):
    with pytest.raises(KeyboardInterrupt), Store(tmp_path).creating():
        raise KeyboardInterrupt
    assert not holds_job(tmp_path)


def test_a_newer_format_and_a_damaged_file_are_refused(tmp_path):
    store = Store(tmp_path)
    store.sql(f"PRAGMA user_version = {FORMAT + 1}")
    store.close()
    with pytest.raises(JobError, match="Upgrade"):
        Store.existing(tmp_path)
    (tmp_path / FILE).write_text("not a database, though long enough to look like one")
    with pytest.raises(JobError, match="Cannot use the job"):
        Store.existing(tmp_path)


def test_an_edit_of_one_cell_stores_one_more_block(tmp_path):
    store = Store(tmp_path)
    ids = list(map(str, range(3 * BLOCK_ROWS)))
    edited = Version(ids, {"a": [None, *ids[1:]]}, {"a": "first"})
    with store.creating():
        Versions(store).put("left", 0, Version(ids, {"a": ids}, {"a": "first"}))
        Versions(store).put("left", 7, edited)
    assert store.sql("SELECT count(*) FROM blocks") == [(4,)]
    assert Versions(store).get("left", 7) == edited
