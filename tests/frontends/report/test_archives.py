import gzip
import io
import stat
import tarfile
import zipfile

import pytest
from reviewed import BODIES, server
from support import command, write

from flake8_effects.frontends.report.archives import MOST_BYTES, MOST_ENTRIES

SERVER = server({"a": "from demo.helper import wipe; wipe(word)"})
HELPER = "import os\nopen('ran', 'w')\ndef wipe(path):\n    os.remove(path)\n"
pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")


def zipped(*entries, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, text in entries:
            archive.writestr(name, text)
    return content.getvalue()


def header(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info.tobuf(tarfile.GNU_FORMAT)


def tarred(*entries):
    files = (header(n, size=len(t)) + t.encode() + bytes(-len(t) % 512) for n, t in entries)
    return gzip.compress(b"".join(files) + bytes(1024))


def zip_link():
    info = zipfile.ZipInfo("link.py")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped((info, "../outside.py"))


def zip_stating(size):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.py", "#" * 1000)
        archive.infolist()[0].file_size = size
    return content.getvalue()


def report(tmp_path, name, content, *words):
    """Also sees that nothing is left behind, or written anywhere else."""
    work, temporary = write(tmp_path / "work", {name: content}), tmp_path / "outer" / "tmp"
    write(tmp_path / "outer", {"pyproject.toml": "not the archive's ["})
    temporary.mkdir(exist_ok=True)
    done = command(work, "report", name, *words, env={"TMPDIR": str(temporary)})
    left = {each.name for each in tmp_path.rglob("*")}
    assert left == {"work", name, "outer", "tmp", "pyproject.toml"}
    return done


@pytest.mark.parametrize(
    ("name", "pack", "server_at", "helper_at", "shown"),
    [
        ("d.whl", zipped, "demo/s.py", "demo/helper.py", "demo/helper.py"),
        ("d.whl", zipped, "demo/s.py", "d-1.data/purelib/demo/helper.py", "demo/helper.py"),
        ("d.tar.gz", tarred, "d-1/src/demo/s.py", "d-1/src/demo/helper.py", "src/demo/helper.py"),
        ("d.zip", zipped, "d-1/demo/s.py", "d-1/demo/helper.py", "demo/helper.py"),
    ],
)
def test_an_archive_is_read_and_never_run(tmp_path, name, pack, server_at, helper_at, shown):
    content = pack((server_at, SERVER), (helper_at, HELPER))
    done = report(tmp_path, name, content, "--format=html")
    assert done.status == 0, done.err
    assert f"<code>{shown}:4</code>" in done.out and "<mark>os.remove</mark>(path)" in done.out
    assert report(tmp_path, name, content, "--format=html") == done


def test_an_untrusted_sdist_cannot_hide_a_file(tmp_path):
    settings = ("d/pyproject.toml", "[tool.flake8-effects]\nexclude = ['a.py']")
    hidden = [(f"d/{name}.py", server({name: BODIES["wipes"]})) for name in "ab"]
    content = tarred(settings, ("d/.gitignore", "b.py"), *hidden)
    assert "No tool was found." in report(tmp_path, "d.tgz", content).out
    out = report(tmp_path, "d.tgz", content, "--untrusted").out
    assert "2 tools" in out and "b.py: would not be checked" in out


REFUSED = {
    "up.whl": (lambda: zipped(("../x.py", "")), "`../x.py` would lie outside its folder"),
    "up.tgz": (lambda: tarred(("d/../../x.py", "")), "would lie outside"),
    "drive.whl": (lambda: zipped(("C:x.py", "")), "would lie outside"),
    "backslash.whl": (lambda: zipped(("..\\x.py", "")), "would lie outside"),
    "link.whl": (zip_link, "`link.py` is a link"),
    "symlink.tgz": (lambda: gzip.compress(header("a", type=tarfile.SYMTYPE)), "is a link"),
    "hardlink.tgz": (lambda: gzip.compress(header("a", type=tarfile.LNKTYPE)), "is a link"),
    "fifo.tgz": (lambda: gzip.compress(header("a.py", type=tarfile.FIFOTYPE)), "special file"),
    "twice.whl": (lambda: zipped(("a.py", "1"), ("a.py", "2")), "clashes"),
    "folder.tgz": (lambda: tarred(("a", ""), ("a/b.py", "")), "clashes"),
    "deep.whl": (lambda: zipped(("a/" * 2000 + "b.py", "")), "more than 100 folders deep"),
    "large.whl": (lambda: zip_stating(MOST_BYTES + 1), "more than 500,000,000 bytes"),
    "lying.whl": (lambda: zip_stating(10), "cannot be unpacked: Bad CRC"),
    "large.tgz": (lambda: gzip.compress(header("a", size=MOST_BYTES + 1)), "500,000,000 bytes"),
    "header.tgz": (
        lambda: gzip.compress(header("a", type=tarfile.XHDTYPE, size=MOST_BYTES + 1)),
        "500,000,000 bytes",
    ),
    "many.whl": (
        lambda: zipped(*((str(n), "") for n in range(MOST_ENTRIES + 1)), method=zipfile.ZIP_STORED),
        "more than 50,000 entries",
    ),
    "bzip.whl": (lambda: zipped(("a.py", ""), method=zipfile.ZIP_BZIP2), "not by deflate"),
    "empty.whl": (lambda: b"", "cannot be unpacked"),
    "text.tar.gz": (lambda: b"hello", "cannot be unpacked"),
    "cut.tar.gz": (lambda: tarred(("a.py", SERVER))[:-40], "cannot be unpacked"),
    "garbled.tar.gz": (
        lambda: gzip.compress(header("a.py") + b"?" * 512 + header("b.py") + bytes(1024)),
        "after the last entry",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_archive_is_refused_with_the_cause(tmp_path, name):
    make, cause = REFUSED[name]
    done = report(tmp_path, name, make())
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith(f"flake8-effects: {name}: ") and cause in done.err


def test_an_absolute_name_is_refused(tmp_path):
    done = report(tmp_path, "d.tgz", tarred((str(tmp_path / "x.py"), "")))
    assert done.status == 2 and "would lie outside" in done.err


def test_an_archive_must_be_there_and_alone(tmp_path):
    assert "No such file" in command(tmp_path, "report", "gone.whl").err
    assert "must be the only PATH" in report(tmp_path, "d.whl", zipped(), ".").err
