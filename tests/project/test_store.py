import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from flake8_effects.project.store import Store, default_folder, digest

SMALL = 64 * 4096


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path), max_bytes=SMALL)


def entry(folder, key):
    return folder / f"{digest(key)}.sfx-entry"


def test_round_trip(tmp_path):
    value = {"a": [1, None, "é\ufdd0\ud83d\ude00\udc80"]}
    Store(str(tmp_path / "new/cache")).put("../key", value)
    store = Store(str(tmp_path / "new/cache"))
    assert (store.get("../key"), store.get("other")) == (value, None)


def test_any_damage_is_a_miss(store, tmp_path):
    store.put("k", [12, "ab"])
    file = entry(tmp_path, "k")
    data = file.read_bytes()
    entry(tmp_path, "swapped").write_bytes(data)
    assert store.get("swapped") is None
    for index in range(len(data)):
        for damaged in (data[:index], data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]):
            file.write_bytes(damaged)
            assert store.get("k") is None


def test_a_pipe_or_a_link_in_an_entrys_place_is_replaced(store, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("mine")
    entry(tmp_path, "link").symlink_to(precious)
    os.mkfifo(entry(tmp_path, "pipe"))
    for key in ("link", "pipe"):
        assert store.get(key) is None
        store.put(key, 1)
        assert store.get(key) == 1
    assert precious.read_text() == "mine"


def test_an_unusable_folder_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    for store in (Store(None), Store(str(tmp_path / "file/cache"))):
        with store.lock("k") as held:
            store.put("k", 1)
        assert (held, store.get("k")) == (False, None)


def test_eviction_is_bounded_rare_and_only_of_its_own_files(store, tmp_path, monkeypatch):
    foreign = [tmp_path / "notes.tmp", tmp_path / ("0" * 32)]
    stale, fresh = (tmp_path / f".flake8-effects-{digit * 16}.tmp" for digit in "01")
    store.put("oldest", 1)
    fresh.touch()
    for path in (*foreign, stale, entry(tmp_path, "oldest")):
        path.touch()
        os.utime(path, (0, 0))
    scans, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: scans.append(path) or listdir(path))
    for number in range(200):
        Store(str(tmp_path), max_bytes=SMALL).put(str(number), number)
        assert sum(name.endswith("entry") for name in listdir(tmp_path)) <= 64
    assert len(scans) <= 200 // 8
    assert (store.get("oldest"), store.get("199")) == (None, 199)
    assert all(path.exists() for path in (*foreign, fresh))
    assert not stale.exists()


def test_a_value_too_big_to_keep_leaves_no_older_one(store):
    store.put("k", "small")
    store.put("k", "x" * SMALL)
    assert store.get("k") is None


def test_readers_see_whole_values_while_others_write(store):
    def churn(number):
        store.put("k", [number] * 2000)
        return len(store.get("k"))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(churn, range(100))) == {2000}


def test_a_lock_excludes_others_until_its_holder_is_killed(store):
    code = (
        "import sys; from flake8_effects.project.store import Store\n"
        "with Store(sys.argv[1]).lock('k') as held: print(held, flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", code, store.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"True"
        with store.lock("k", wait_s=0.03) as same, store.lock("other", wait_s=0) as other:
            assert (same, other) == (False, True)
        holder.kill()
    with store.lock("k", wait_s=0) as held:
        assert held


def test_an_error_under_a_lock_escapes_and_releases_it(store):
    with pytest.raises(OSError, match="mine"), store.lock("k"):
        raise OSError("mine")
    with store.lock("k", wait_s=0) as held:
        assert held


def test_digest_is_unambiguous():
    inputs = [(), ("",), ("", ""), ("ab",), ("a", "b"), (b"ab",), ("a1,1:b",), ("\udc80",)]
    assert len({digest(*parts) for parts in inputs}) == len(inputs)


def test_default_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FLAKE8_EFFECTS_CACHE_DIR", str(tmp_path))
    assert default_folder() == str(tmp_path)
    monkeypatch.setenv("FLAKE8_EFFECTS_CACHE_DIR", "")
    assert "flake8-effects" in default_folder()
