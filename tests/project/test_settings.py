import pytest
from support import write

from flake8_effects.project.settings import Settings, SettingsError, find_root, load_settings

HEADER = b"[tool.flake8-effects]\n"


@pytest.mark.parametrize(
    ("files", "start", "cwd", "root"),
    [
        ("pyproject.toml a/pyproject.toml a/b/setup.py", "a/b/new.py", "", "a"),
        ("a/pyproject.toml", "a", "", "a"),
        ("a/setup.cfg", "a/b/x.py", "", "a"),
        ("a/.git", "a/b/x.py", "", "a"),
        ("a/b/x.py", "a/b/x.py", "", ""),
        ("a/p/__init__.py a/p/q/__init__.py", "a/p/q/x.py", "a/p/q", "a"),
        ("ab/p/__init__.py", "ab/p/x.py", "a", "ab"),
    ],
)
def test_find_root(tmp_path, files, start, cwd, root):
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_root(str(tmp_path / start), str(tmp_path / cwd)) == str(tmp_path / root)


def test_no_settings(tmp_path):
    assert load_settings(str(tmp_path)) == Settings(str(tmp_path))
    file = tmp_path / "pyproject.toml"
    file.write_text("[tool.other]\nkey = 1")
    assert load_settings(str(tmp_path)) == Settings(str(tmp_path), str(file))


def test_every_setting(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "m.toml").touch()
    body = b"""source-roots = ["./src/"]\nexclude = ["gen_*", "./old"]\nmodels = ["m.toml"]
        baseline = "absent.json"\nextend-select = ["SFX9"]\nignore = ["SFX105"]"""
    (tmp_path / "pyproject.toml").write_bytes(b"\xef\xbb\xbf" + HEADER + body)
    assert load_settings(str(tmp_path)) == Settings(
        root=str(tmp_path),
        file=str(tmp_path / "pyproject.toml"),
        source_roots=(str(tmp_path / "src"),),
        exclude=("gen_*", "/old"),
        models=(str(tmp_path / "m.toml"),),
        baseline=str(tmp_path / "absent.json"),
        extend_select=("SFX9",),
        ignore=("SFX105",),
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER + b"source_root = []", "'source_root'.*nearest is 'source-roots'"),
        (HEADER + b'exclude = "a"', "exclude must be a list of strings"),
        (HEADER + b'exclude = ["!"]', "exclude: '!'"),
        (HEADER + b"exclude = ['a\\']", "not a gitignore pattern"),
        (HEADER + b"ignore = [105]", "ignore must be a list of strings"),
        (HEADER + b'ignore = ["E501"]', "ignore: 'E501'"),
        (HEADER + b"baseline = true", "baseline must be a path"),
        (HEADER + b'source-roots = ["gone"]', "no folder 'gone'"),
        (HEADER + b'models = ["gone.toml"]', "no file 'gone.toml'"),
        (HEADER + b'python = "gone"', "python: there is no environment or interpreter 'gone'"),
        (HEADER + b"python = true", "python must be the path"),
        (HEADER + b'tolerate = ["loging"]', "nearest is 'logging'"),
        (HEADER + b'tolerate = ["path:a"]', "must start with one of file, host"),
        (HEADER + b'tolerate = ["file: a"]', "needs a pattern"),
        (HEADER + b'declare = ["pure"]', "declare must be a table"),
        (HEADER + b'declare.core.py = "pure"', "pattern with a dot in quotes"),
        (HEADER + b'declare.core = "puer"', "'puer', for 'core', is none of read, write"),
        (HEADER + b'declare."!a" = "pure"', "names no files"),
        (HEADER + b'read-only-when = ["--dry-run"]', "neither a parameter nor a dotted name"),
        (HEADER + b"models = [", "invalid TOML"),
        (b"# \xff", "not UTF-8"),
        (b"[tool.flake8_effects]", "should be spelt"),
        (b"[tool]\nflake8-effects = 1", "must be a table"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, content, cause):
    file = tmp_path / "pyproject.toml"
    file.write_bytes(content)
    with pytest.raises(SettingsError, match=cause) as caught:
        load_settings(str(tmp_path))
    assert caught.value.path == str(file)


@pytest.mark.parametrize("home", ["lib/site-packages", "lib/python"])
def test_an_installation_is_no_part_of_the_repository_around_it(tmp_path, home):
    (tmp_path / ".git").mkdir()
    (tmp_path / home / "pkg").mkdir(parents=True)
    for name in ("os", "abc", "site", "codecs"):
        (tmp_path / "lib/python").mkdir(exist_ok=True)
        (tmp_path / f"lib/python/{name}.py").touch()
    assert find_root(str(tmp_path / home / "pkg"), str(tmp_path)) == str(tmp_path / home)


def test_the_last_pattern_that_matches_declares_a_file(tmp_path):
    body = (
        b"""[tool.flake8-effects.declare]\n"src/core" = "pure"\n"io_*.py" = ["read", "read_only"]"""
    )
    (tmp_path / "pyproject.toml").write_bytes(body)
    settings = load_settings(str(tmp_path))
    names = ("src/core/a/b.py", "src/core/io_disk.py", "src/corey.py")
    words = [settings.declared_for(str(tmp_path / name)) for name in names]
    assert words == ["pure", "read, read_only", ""]
    assert settings.cache_key != settings._replace(declare=()).cache_key
    assert settings.cache_key != settings._replace(read_only_when=("dry_run",)).cache_key


def test_a_member_of_a_workspace_takes_the_roots_table_unless_it_has_one(tmp_path):
    root = """
        [tool.uv.workspace]
        members = ["packages/*"]
        exclude = ["packages/apart"]
        [tool.flake8-effects]
        tolerate = ["logging"]
    """
    members = {"packages/a": "", "packages/own": HEADER, "packages/apart": ""}
    files = {f"{name}/pyproject.toml": text for name, text in members.items()}
    write(tmp_path, {"pyproject.toml": root, **files})
    plain, own, apart = (load_settings(str(tmp_path / name)) for name in members)
    assert (plain.tolerate, own.tolerate, apart.tolerate) == (("logging",), (), ())
    assert plain.workspace == own.workspace == (str(tmp_path), plain.root, own.root)
    assert (plain.base, apart.workspace) == (str(tmp_path), ())
