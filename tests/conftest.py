import pytest


def _empty_environment(folder):
    (folder / "lib" / "python3.11" / "site-packages").mkdir(parents=True)
    return folder


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_plain_output(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLAKE8_EFFECTS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        # No result may depend on what is installed beside the product.
        patch.setenv("VIRTUAL_ENV", str(_empty_environment(tmp_path_factory.mktemp("env"))))
        for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_WORKSPACE"):
            patch.delenv(name, raising=False)
        yield
