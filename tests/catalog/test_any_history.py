"""However a catalog came to be, it holds what a fresh run would give."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from irisassets.catalog import maintenance
from irisassets.catalog.store import Store
from irisassets.tables import TABLES
from tests import support

subjects, samples = st.integers(2, 4), st.integers(1, 3)


def some_of(*values, least=0):
    return st.lists(st.sampled_from(values), min_size=least, unique=True)


grid_edits = st.fixed_dictionaries(
    {},
    optional={
        "ratios": some_of(10, 30, 50),
        "precompression": some_of(75, 90),
        "metrics": some_of("psnr", "nrpqa"),
        "segmenters": some_of("caht", "wahet", least=1),
        "extractors": some_of("lg", "ko"),
        "impostors": st.sampled_from(["first", "all"]),
        "kept_boundaries": st.booleans(),
    },
)
changes = st.one_of(
    st.tuples(st.just("put"), subjects, samples, st.integers(1, 4)),
    st.tuples(st.just("remove"), st.sampled_from(["images", "truth"]), subjects, samples),
    st.tuples(st.just("break"), subjects, samples),
    st.tuples(st.just("grid"), grid_edits),
    st.tuples(st.just("merge"), st.sampled_from([[], [["001", "005"]]])),
)
endings = st.sampled_from(["run", "run", "run a part", "prune"])


def change(store, source, step):
    match step:
        case "put", subject, sample, drawn_as:
            support.put_eye(source, subject, sample, drawn_as)
        case "remove", part, subject, sample:
            (source / part / f"{subject:03}/L/{sample:02}.png").unlink(missing_ok=True)
        case "break", subject, sample:
            support.put_eye(source, subject, sample).write_bytes(b"no image")
        case "grid", edits:
            support.edit_grid(store, **edits)
        case "merge", groups:
            support.edit(store, "datasets", support.NAME, same_person=groups)


@settings(max_examples=6)
@given(st.lists(st.tuples(st.lists(changes, min_size=1, max_size=3), endings), min_size=2, max_size=3))
def test_any_sequence_of_changes_ends_in_the_tables_of_a_fresh_run(history):
    with TemporaryDirectory() as folder:
        source = support.put_eyes(Path(folder, "source"))
        support.put_eye(source, 5, 1)
        store = support.new_catalog(Path(folder, "old"), source)
        support.update(store)
        for steps, ending in history:
            for step in steps:
                change(store, source, step)
            if ending == "prune":
                maintenance.prune(store, TABLES, print)
            else:
                support.update(store, only=TABLES if ending == "run" else TABLES[:7])
        support.update(store)

        fresh = Store(Path(folder, "fresh"))
        fresh.create()
        shutil.copyfile(store.settings_file, fresh.settings_file)
        support.update(fresh)
        support.assert_same_tables(store, fresh)
