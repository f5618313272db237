import pytest


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_plain_output(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLAKE8_EFFECTS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_WORKSPACE"):
            patch.delenv(name, raising=False)
        yield
