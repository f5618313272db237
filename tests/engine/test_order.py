"""What is said of a file does not depend on which files are asked for, or in what order."""

import pytest
from engine.generated import Generated, answer

from flake8_effects.engine.workspace import Workspace


@pytest.mark.parametrize("kind", ["thorough", "infer"])
@pytest.mark.parametrize("seed", range(8))
def test_order_and_company_do_not_matter(tmp_path, seed, kind):
    project = Generated(tmp_path, seed)

    def fresh():
        return Workspace(str(tmp_path), use_cache=False)

    files = fresh().files([str(tmp_path)])
    alone = {path: answer(fresh(), kind, [path]) for path in files}
    assert any(each[0] for each in alone.values())
    for order in (files, files[::-1], project.random.sample(files, len(files))):
        together = answer(fresh(), kind, order)
        for field in (0, 1):
            assert together[field] == [each for path in order for each in alone[path][field]]
