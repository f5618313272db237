"""Really makes library calls, and holds what they are seen to change against what is inferred.

Each sample becomes a function. The product infers its class from the text, and this file, run as a
script, calls it in a new scratch folder while it watches that folder, the state of the process,
audit events, and the requests that reach a server of its own.
"""

import contextlib
import http.server
import json
import os
import random
import runpy
import shutil
import signal
import sqlite3
import sys
import tarfile
import tempfile
import threading
import zipfile
from pathlib import Path

import pytest
from support import REPOSITORY, command, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the samples are for Linux")

IMPORTS = """
    ast asyncio base64 bz2 codecs compileall configparser contextlib csv dbm.dumb filecmp fileinput
    glob gzip hashlib http.client http.cookiejar httpx io json logging logging.handlers
    lzma mailbox marshal mmap os pickle plistlib py_compile random
    requests shelve shutil signal sqlite3 subprocess sys tarfile tempfile threading time tokenize
    tomllib traceback urllib.request wave xml.dom.minidom zipapp zipfile
"""
MORE_IMPORTS = [
    "import xml.etree.ElementTree as ET",
    "from concurrent.futures import ThreadPoolExecutor",
    "from pathlib import Path",
]

# One sample to a line. The folder holds what `furnish` puts there, and `port` is the server's.
CHANGING = """
open("new", "w").close()
open("a", "a").write("x")
open("new", "xb").close()
open("a", "r+").write("x")
open("a", mode="wb").close()
with open("a", "rb+") as f: f.truncate(1)
with open("new", "w") as f: print("x", file=f)
io.open("new", "w").close()
io.FileIO("new", "w").close()
codecs.open("new", "w", "utf-8").close()
os.close(os.open("new", os.O_CREAT | os.O_RDONLY))
os.close(os.open("a", os.O_TRUNC))
os.write(os.open("a", os.O_WRONLY | os.O_APPEND), b"x")
os.fchmod(os.open("a", os.O_RDONLY), 0o600)
with open("a") as f: os.chmod(f.fileno(), 0o600)
with open("a", "r+b") as f: mmap.mmap(f.fileno(), 0).write(b"x")
os.remove("a")
os.unlink("link")
os.rmdir("empty")
os.removedirs("empty")
os.mkdir("new")
os.makedirs("new/deep", exist_ok=True)
os.rename("a", "new")
os.renames("a", "new/a")
os.replace("a", "b")
os.link("a", "new")
os.symlink("a", "new")
os.mkfifo("new")
os.chmod("a", 0o600)
os.utime("a", (1, 1))
os.truncate("a", 0)
os.chdir("d")
os.umask(0o027)
os.putenv("SAMPLE", "1")
os.unsetenv("SAMPLE")
os.environ["SAMPLE"] = "1"
os.environ.setdefault("SAMPLE", "1")
os.environ.update(SAMPLE="1")
os.environ.pop("PRESENT")
del os.environ["PRESENT"]
os.environb[b"SAMPLE"] = b"1"
os.path.os.remove("a")
sys.path.append("d")
sys.path[:0] = ["d"]
sys.setrecursionlimit(1234)
signal.signal(signal.SIGUSR1, signal.SIG_IGN)
random.seed(1)
Path("new").write_text("x")
Path("new").write_bytes(b"x")
Path("new").touch()
Path("new").open("w").close()
Path("new").mkdir(exist_ok=True)
Path("a").unlink()
Path("empty").rmdir()
Path("a").rename("new")
Path("a").replace("b")
Path("a").chmod(0o600)
Path("new").symlink_to("a")
Path("new").hardlink_to("a")
(Path.cwd() / "a").resolve().with_suffix(".new").touch()
for p in Path("d").iterdir(): p.unlink()
for p in Path().rglob("*.py"): p.parent.joinpath("new").touch()
for e in os.scandir("d"): os.remove(e)
shutil.copy("a", "new")
shutil.copy2("a", "new")
shutil.copyfile("a", "new")
shutil.copystat("a", "b")
shutil.copytree("d", "new")
shutil.move("a", "d")
shutil.rmtree("d")
shutil.make_archive("new", "zip", "d")
shutil.unpack_archive("z.zip", "new")
with open("a") as f, open("new", "w") as g: shutil.copyfileobj(f, g)
tempfile.mkdtemp()
os.close(tempfile.mkstemp()[0])
tempfile.NamedTemporaryFile(delete=False).close()
with tempfile.TemporaryDirectory(): pass
gzip.open("new", "wt").close()
gzip.GzipFile("new", "wb").close()
bz2.open("new", "w").close()
bz2.BZ2File("new", "w").close()
lzma.open("new", "w").close()
lzma.LZMAFile("new", "a").close()
zipfile.ZipFile("new", "w").close()
with zipfile.ZipFile("z.zip", "a") as z: z.writestr("n", "x")
zipfile.ZipFile("z.zip").extractall("new")
zipfile.ZipFile("z.zip").extract("a", "new")
tarfile.open("new", "w:gz").close()
tarfile.TarFile("new", "w").close()
tarfile.open("t.tar").extractall("new")
tarfile.open("t.tar").extract("a", "new")
zipapp.create_archive("d", "new", main="m:f")
py_compile.compile("d/m.py", "new")
compileall.compile_dir("d", quiet=2, legacy=True)
with fileinput.input("a", inplace=True) as f: list(f)
with fileinput.FileInput("a", True) as f: list(f)
with open("new", "w") as f: json.dump({}, f)
with open("new", "wb") as f: pickle.dump({}, f)
with open("new", "wb") as f: marshal.dump({}, f)
with open("new", "wb") as f: plistlib.dump({}, f)
with open("new", "w") as f: csv.writer(f).writerow([1])
with open("new", "w") as f: configparser.ConfigParser().write(f)
with open("new", "w") as f: traceback.print_stack(file=f)
ET.parse("x.xml").write("new")
ET.ElementTree(ET.Element("a")).write("new")
with wave.open("new", "wb") as w: w.setparams((1, 1, 8000, 0, "NONE", ""))
shelve.open("new").close()
dbm.dumb.open("new").close()
dbm.open("new", "n").close()
mailbox.mbox("new").close()
mailbox.Maildir("new")
http.cookiejar.MozillaCookieJar("new").save()
logging.FileHandler("new").close()
logging.handlers.RotatingFileHandler("new").close()
with sqlite3.connect("s.db") as c: c.execute("INSERT INTO t VALUES (2)")
with sqlite3.connect("s.db") as c: c.cursor().executemany("UPDATE t SET n = ?", [(2,)])
with sqlite3.connect("s.db") as c: c.execute("WITH x AS (SELECT 1) DELETE FROM t")
with sqlite3.connect("s.db") as c: c.execute("/* SELECT */ REPLACE INTO t VALUES (2)")
sqlite3.connect("s.db").executescript("SELECT 1; DROP TABLE t")
sqlite3.connect("s.db").execute("PRAGMA user_version = 2")
sqlite3.connect("s.db").execute("PRAGMA user_version(2)")
sqlite3.connect("s.db").execute("ANALYZE")
sqlite3.connect("s.db").backup(sqlite3.connect("new"))
sqlite3.connect(":memory:").execute("VACUUM INTO 'new'")
sqlite3.connect(":memory:").executescript("ATTACH 's.db' AS s; DELETE FROM s.t")
with sqlite3.connect("s.db") as c, c.blobopen("blobs", "b", 1) as b: b.write(b"y")
os.system("touch new")
os.popen("echo x > new").close()
os.spawnlp(os.P_WAIT, "touch", "touch", "new")
os.waitpid(os.posix_spawnp("touch", ["touch", "new"], {}), 0)
subprocess.run(["rm", "a"])
subprocess.run(["ls", "a"], executable="rm")
subprocess.run("ls > new", shell=True)
subprocess.run(["sh"], input=b"touch new")
subprocess.call(["cp", "a", "new"])
subprocess.check_output(["sort", "-o", "new", "a"])
subprocess.getoutput("mkdir new")
subprocess.Popen(["touch", "new"]).wait()
subprocess.run(["true"], preexec_fn=lambda: os.remove("a"))
with open("new", "w") as f: subprocess.run(["ls"], stdout=f)
list(map(os.remove, ["a"]))
sorted(["a"], key=os.remove)
json.loads("{}", object_hook=lambda _: os.remove("a"))
json.dumps({1}, default=lambda _: os.remove("a"))
list(os.walk("missing", onerror=lambda _: os.remove("a")))
open("a", opener=lambda p, _: os.open(p, os.O_RDWR | os.O_TRUNC)).close()
t = threading.Thread(target=os.remove, args=["a"]); t.start(); t.join()
with ThreadPoolExecutor() as pool: pool.submit(os.remove, "a")
with contextlib.ExitStack() as stack: stack.callback(os.remove, "a")
asyncio.run(asyncio.to_thread(os.remove, "a"))
exec("import os; os.remove('a')")
urllib.request.urlopen(URL, b"x")
urllib.request.urlopen(urllib.request.Request(URL, data=b"x"))
urllib.request.urlopen(urllib.request.Request(URL, method="DELETE"))
r = urllib.request.Request(URL); r.method = "DELETE"; urllib.request.urlopen(r)
r = urllib.request.Request(URL); r.data = b"x"; urllib.request.urlopen(r)
urllib.request.build_opener().open(URL, b"x")
urllib.request.urlretrieve(URL, "new")
c = http.client.HTTPConnection("127.0.0.1", port); c.request("PUT", "/a"); c.getresponse()
requests.post(URL, json={"a": 1})
requests.put(URL)
requests.patch(URL)
requests.delete(URL)
requests.request("post", URL)
requests.Session().delete(URL)
requests.Session().send(requests.Request("PUT", URL).prepare())
r = requests.Request("GET", URL); r.method = "PUT"; requests.Session().send(r.prepare())
requests.get(URL, hooks={"response": lambda r, **_: os.remove("a")})
httpx.post(URL)
httpx.put(URL)
httpx.patch(URL)
httpx.request("DELETE", URL)
with httpx.stream("POST", URL): pass
with httpx.Client(base_url=URL) as c: c.delete("/1")
with httpx.Client() as c: c.send(c.build_request("PUT", URL))
httpx.Client(event_hooks={"request": [lambda r: os.remove("a")]}).get(URL)
asyncio.run(httpx.AsyncClient().post(URL))
"""

# These show that the watcher does not cry wolf, and that the product is not just suspicious.
READING = """
open("a").read()
with open("a", "rb") as f: hashlib.file_digest(f, "sha256")
os.read(os.open("a", os.O_RDONLY), 1)
os.listdir(); os.stat("a"); os.readlink("link"); os.access("a", os.W_OK)
list(os.walk(".")); [e.name for e in os.scandir()]
os.path.exists("a"); os.path.getsize("a"); os.path.realpath("link")
os.getcwd(); os.getenv("PRESENT"); os.environ.copy().pop("PRESENT")
Path("a").read_text(); Path("a").read_bytes(); Path("a").open().close()
[p.stat() for p in Path().rglob("*.py")]
glob.glob("**", recursive=True)
shutil.disk_usage("."); shutil.which("ls")
filecmp.cmp("a", "b")
list(fileinput.FileInput("a"))
tokenize.open("d/m.py").close()
ast.parse(Path("d/m.py").read_text())
codecs.open("a", encoding="utf-8").read()
zipfile.ZipFile("z.zip").read("a")
zipfile.ZipFile(io.BytesIO(), "w").writestr("n", "x")
tarfile.open("t.tar").getnames()
tarfile.open("t.tar").extractfile("a").read()
gzip.decompress(gzip.compress(b"x")); base64.b64encode(b"x")
json.dump({}, io.StringIO())
csv.writer(io.StringIO()).writerow([1])
with open("a") as f: list(csv.DictReader(f))
configparser.ConfigParser().read("missing")
tomllib.loads("a = 1")
ET.parse("x.xml").getroot().set("a", "b")
xml.dom.minidom.parse("x.xml").toxml()
time.time(); random.SystemRandom().random()
sqlite3.connect("s.db").execute("SELECT 'DELETE' FROM t").fetchall()
sqlite3.connect("s.db").execute("PRAGMA table_info(t)").fetchall()
sqlite3.connect("s.db").execute("EXPLAIN QUERY PLAN SELECT n FROM t").fetchall()
subprocess.run(["ls", "-l"], capture_output=True)
subprocess.check_output("sort a | uniq", shell=True)
urllib.request.urlopen(URL).read()
urllib.request.urlopen(urllib.request.Request(URL, method="HEAD"))
c = http.client.HTTPConnection("127.0.0.1", port); c.request("GET", "/a"); c.getresponse()
requests.get(URL, params={"a": 1}).json()
requests.head(URL); requests.options(URL)
requests.Session().request("GET", URL)
httpx.get(URL).raise_for_status().json()
with httpx.stream("GET", URL) as r: r.read()
with httpx.Client(base_url=URL) as c: c.head("/1")
asyncio.run(httpx.AsyncClient().get(URL))
"""

MUST_CHANGE, MUST_READ = (text.strip().splitlines() for text in (CHANGING, READING))
SAMPLES = MUST_CHANGE + MUST_READ
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
MUTATING_EVENTS = {
    *("os.chdir", "os.chmod", "os.chown", "os.link", "os.mkdir", "os.putenv", "os.remove"),
    *("os.rename", "os.rmdir", "os.symlink", "os.truncate", "os.unsetenv", "os.utime"),
}
seen = []


def module_text():
    lines = [f"import {name}" for name in IMPORTS.split()] + MORE_IMPORTS
    for number, sample in enumerate(SAMPLES):
        body = sample.replace("URL", 'f"http://127.0.0.1:{port}/items"')
        lines += [f"def sample_{number}(port: int):", f"    {body}"]
    return "\n".join(lines) + "\n"


class Server(http.server.BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command not in ("GET", "HEAD", "OPTIONS"):
            seen.append(f"HTTP {self.command}")
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(b"{}")

    do_GET = do_HEAD = do_OPTIONS = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


def audit(event, arguments):
    is_write = (
        event == "open" and not isinstance(arguments[0], int) and arguments[2] & WRITING_FLAGS
    )
    if is_write or event in MUTATING_EVENTS:
        seen.append(f"audit event {event}")


def furnish(folder):
    for name in ("d", "empty"):
        (folder / name).mkdir(parents=True)
    for name, text in {"a": "b\na\n", "b": "c\n", "d/m.py": "f = 1\n", "x.xml": "<a/>"}.items():
        (folder / name).write_text(text)
    (folder / "link").symlink_to("a")
    with zipfile.ZipFile(folder / "z.zip", "w") as archive:
        archive.write(folder / "a", "a")
    with tarfile.open(folder / "t.tar", "w") as archive:
        archive.add(folder / "a", "a")
    with contextlib.closing(sqlite3.connect(folder / "s.db")) as database:
        database.executescript("CREATE TABLE t AS SELECT 1 n; CREATE TABLE blobs AS SELECT x'00' b")


def file_state(path):
    status = path.lstat()
    return status.st_mode, status.st_mtime_ns, path.is_file() and path.read_bytes()


def state(folder):
    umask = os.umask(0o022)
    os.umask(umask)
    return {
        "files": {path: file_state(path) for path in folder.rglob("*")},
        "process": (os.getcwd(), umask, dict(os.environ), signal.getsignal(signal.SIGUSR1)),
        "interpreter": (list(sys.path), sys.getrecursionlimit(), random.getstate()),
    }


def watch(function, folder, port):
    """What one call is seen to change."""
    os.chdir(folder)
    tempfile.tempdir = str(folder)
    os.environ["PRESENT"] = "1"
    os.environ.pop("SAMPLE", None)
    before = state(folder)
    seen.clear()
    function(port)
    after = state(folder)
    return seen + [part for part in before if before[part] != after[part]]


def observe(root):
    """Runs in a process of its own: the samples change it, and an audit hook is for life."""
    functions = runpy.run_path(str(root / "calls.py"))
    server = http.server.HTTPServer(("127.0.0.1", 0), Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    furnish(root / "template")
    sys.addaudithook(audit)
    changes = {}
    for number, sample in enumerate(SAMPLES):
        folder = shutil.copytree(root / "template", root / str(number), symlinks=True)
        changes[sample] = watch(functions[f"sample_{number}"], folder, server.server_port)
    (root / "changes.json").write_text(json.dumps(changes))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reality")
    (folder / "calls.py").write_text(module_text())
    return folder


@pytest.fixture(scope="module")
def changes(root):
    env = {"PYTHONPATH": str(REPOSITORY / "tests"), "no_proxy": "*", "NO_PROXY": "*"}
    done = run([sys.executable, "-B", "-P", __file__, root], root, env=env)
    assert done.status == 0, done.err
    return json.loads((root / "changes.json").read_text())


@pytest.fixture(scope="module")
def inferred(root):
    functions = command(root, "infer", "--format=json", "calls.py").json()["functions"]
    by_name = {each["name"]: each for each in functions}
    return {sample: by_name[f"sample_{number}"] for number, sample in enumerate(SAMPLES)}


@pytest.mark.parametrize("sample", MUST_CHANGE)
def test_what_is_seen_to_mutate_is_not_speculatable(sample, changes, inferred):
    assert changes[sample], "the sample changed nothing, so it tests nothing"
    assert not inferred[sample]["speculatable"], changes[sample]


@pytest.mark.parametrize("sample", MUST_READ)
def test_what_is_seen_to_change_nothing_is_speculatable(sample, changes, inferred):
    assert not changes[sample]
    assert inferred[sample]["speculatable"]


if __name__ == "__main__":
    observe(Path(sys.argv[1]))
