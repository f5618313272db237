"""import-linter holds the order of the folders. It cannot bound a circle inside one."""

import grimp

MOST_IN_A_CIRCLE = 10


def test_a_circle_of_imports_is_small_and_stays_in_one_folder():
    graph = grimp.build_graph("flake8_effects", cache_dir=None)
    modules = graph.find_descendants("flake8_effects.inference")
    needs = {name: graph.find_upstream_modules(name) for name in modules}
    for name in modules:
        circle = {name} | {other for other in needs[name] & modules if name in needs[other]}
        assert len(circle) <= MOST_IN_A_CIRCLE, sorted(circle)
        assert len({each.rpartition(".")[0] for each in circle}) == 1, sorted(circle)
