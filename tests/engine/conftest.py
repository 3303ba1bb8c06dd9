import pytest


@pytest.fixture
def file(saved_as):
    return lambda frame, name="table.csv": saved_as(frame.write_csv(), name)


@pytest.fixture
def study(report, tmp_path):
    """A report, which must come out the same once saved and reopened, and under --data."""

    def run(path, *words):
        saved = tmp_path / "study.limen"
        saved.unlink(missing_ok=True)
        found = report(path, *words, "--save", saved)
        by = words[words.index("--by") :][:2] if "--by" in words else ()
        assert report(saved, *by) == found
        if not {"--add", "--test", "--split", "--choose"} & set(words):
            again = report(saved, "--data", path, *by)
            assert all(model.pop("drift")["shifted"] is False for model in again["models"])
            assert again == found
        return found

    return run
