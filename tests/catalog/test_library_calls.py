"""Holds calls of modelled libraries, in the spellings that people use, to their verdicts."""

import textwrap

import pytest
from support import command

PRELUDE = """
import asyncio, backoff, collections, contextlib, copy, csv, gzip, inspect, io, itertools, json
import logging.handlers, operator, os, pickle, pprint, string, sys, tarfile, tempfile, time, typing
import ast, shutil, threading, xml.etree.ElementTree as ET, yaml
import aiocache, aiocache.serializers, bs4, diskcache, filelock, humanize, jinja2, lxml.etree
import markdownify, more_itertools, platformdirs, rich.console, six, tenacity, wrapt
import numpy as np, pandas as pd
from collections import Counter
from deprecated import deprecated
from pathlib import Path
from fastmcp import FastMCP

mcp = FastMCP("demo")
ARRAY, FRAME, ROWS, DATA = np.zeros(8), pd.DataFrame(), [[1]], bytearray()
FILE, BINARY = open("out.txt", "a"), open("out.bin", "ab")
WRITER, SCREEN = csv.writer(FILE), csv.writer(sys.stderr)
PICKLER, PRINTER = pickle.Pickler(BINARY), pprint.PrettyPrinter(stream=FILE)
REPORT, CONSOLE = rich.console.Console(file=FILE), rich.console.Console(file=sys.stderr)
HANDLER = logging.handlers.RotatingFileHandler("a.log")
NODE, TREE = ET.Element("a"), lxml.etree.fromstring("<a><b/></a>")
UNKNOWN = pickle.loads(b"")
STOP, BUFFER = threading.Event(), io.StringIO("a")
DESCRIPTOR, STACK = os.open("a", os.O_RDWR), contextlib.ExitStack()
SYNTAX, SOUP = ast.parse("1"), bs4.BeautifulSoup("")
READER, SHEETS = csv.reader(open("a")), pd.ExcelWriter("a")
DISK = diskcache.Cache("cache")

def act(*args, **options):
    os.remove("file")

def idle(*args, **options):
    return 1

class Lazy:
    @property
    def size(self):
        return act()

class Restored:
    def __setstate__(self, state):
        act()

class Ordered:
    def __lt__(self, other):
        return act()

class Dumper(yaml.SafeDumper):
    def represent_data(self, data):
        return act()

class Closing:
    def close(self):
        act()

class Images(markdownify.MarkdownConverter):
    def convert_img(self, *args):
        return act()

class Fields(string.Formatter):
    def get_value(self, *args):
        return act()

@backoff.on_exception(backoff.expo, OSError, on_giveup=act)
def given_up(): return 1

@tenacity.retry(before_sleep=idle, stop=tenacity.stop_after_attempt(2))
def retried(): return 1

@tenacity.retry(retry=act)
def asked(): return 1

@aiocache.cached(serializer=aiocache.serializers.JsonSerializer())
async def copied(): return [1]

@aiocache.cached()
async def kept(): return [1]

@DISK.memoize()
def pickled(): return [1]

@deprecated(reason="old")
def old(): return 1

@wrapt.decorator
def passing(wrapped, instance, args, kwargs):
    return wrapped(*args, **kwargs)

@passing
def wrapped_idle(): return 1

@passing
def wrapped_act(): return act()
"""
PARAMETERS = "text: str, flag: bool, counts: Counter[str], anything"

VIOLATED = """
for row in itertools.chain.from_iterable([ROWS]): row.append(1)
np.median(ARRAY, overwrite_input=flag)
np.percentile(ARRAY, 5, None, None, True)
np.random.default_rng().standard_normal(out=ARRAY)
np.copyto(dst=ARRAY, src=1)
np.reshape(a=ARRAY, shape=2).fill(0)
np.nan_to_num(ARRAY, False)
np.array(ARRAY, copy=None).fill(0)
alias = ARRAY; alias //= 2
np.loadtxt("a", converters={0: act})
pd.read_excel("a", usecols=act)
FRAME.agg(["sum", act])
FRAME.groupby(["a", act])
FRAME.rename(columns=act)
FRAME.where(flag, act)
FRAME.sort_index(inplace=flag)
FRAME.info(buf=FILE)
FRAME.at[0, "a"] = 1
WRITER.writerows([])
PICKLER.dump(1)
PRINTER.pprint(1)
REPORT.print(text)
gzip.GzipFile(fileobj=BINARY).write(b"")
with contextlib.redirect_stdout(FILE): print(text)
with contextlib.closing(Closing()): pass
os._exit(0)
HANDLER.doRollover()
asyncio.get_running_loop().stop()
DATA.extend(b"a")
ET.ElementTree(NODE).getroot().set("a", text)
lxml.etree.Element("new").append(TREE[0])
tarfile.open("a.tar").extractall(tempfile.mkdtemp(), filter=act)
with filelock.FileLock(text): pass
diskcache.Cache(text)
Images().convert(text)
Fields().format(text)
given_up()
asked()
(await kept()).append(1)
more_itertools.first(ROWS).append(1)
wrapped_act()
with SHEETS: pass
np.meshgrid(ARRAY, copy=False)[0].fill(0)
os.write(DESCRIPTOR, b"a")
np.einsum("i->i", ARRAY).fill(0)
pd.DataFrame(ARRAY, copy=False).iloc[0] = 1
for node in ast.walk(SYNTAX): node.lineno = 1
yaml.dump(1, Dumper=Dumper)
shutil.rmtree(os.path.dirname(tempfile.mkdtemp()))
shutil.rmtree(Path(tempfile.mkdtemp()).parents[0])
shutil.rmtree(Path(tempfile.mkdtemp()) / Path.home())
shutil.rmtree(os.path.join(tempfile.mkdtemp(), Path.home()))
os.remove(Path(tempfile.mktemp()).name)
if str(Path.home()) != "~": act()
if os.path.expanduser("~/a").startswith("/"): act()
if os.path.abspath("a") != "a": act()
if str(Path("./a/")) == "a": act()
if os.path.join("", "a/", "b") == "a/b": act()
if os.path.normpath("a/../b") == "b": act()
"""
UNPROVEN = """
bs4.BeautifulSoup(text).find("a", class_=act)
np.pad(ARRAY, 1, mode=act)
FRAME.to_string(formatters={"a": os.remove})
FRAME.agg(total=("a", act))
FRAME.apply("to_csv", path_or_buf=text)
pd.read_csv("a", converters={"a": UNKNOWN})
jinja2.Environment(finalize=act)
operator.getitem(ROWS, 0).append(1)
operator.attrgetter("size")(Lazy())
inspect.getmembers(Lazy())
copy.deepcopy([Restored()])
pickle.dumps(Restored())
STOP.set()
list(READER)
FILE.close()
STACK.close()
bs4.BeautifulSoup(text).append(SOUP.find("a"))
sorted([1, 2], key=lambda _: Ordered())
yaml.load(text, Loader=yaml.Loader)
sys.stdin.readline()
json.load(BUFFER)
BUFFER.readline()
"""
VERIFIED = """
np.median(ARRAY, overwrite_input=False)
np.median(ARRAY.copy(), overwrite_input=True)
pd.read_csv(text, converters={"a": str.strip}, usecols=["a"], dtype={"a": np.float32})
FRAME.groupby("a").agg({"b": "sum", "c": lambda column: 1})
FRAME.rename(columns={"a": "b"}).agg(text)
bs4.BeautifulSoup(text).find_all(["a", "b"], class_=idle)
csv.writer(io.StringIO()).writerow([text])
SCREEN.writerow([text])
CONSOLE.print(text)
with contextlib.redirect_stdout(io.StringIO()): print(text)
with contextlib.closing(io.StringIO()): pass
gzip.GzipFile(fileobj=io.BytesIO()).read()
with filelock.FileLock(f"{text}.lock"): pass
data = bytearray(); data.extend(b"a"); data.decode()
counts.most_common(1)
yaml.load(text, Loader=yaml.SafeLoader)
Path(tempfile.mkdtemp(), "a").with_name("b").with_suffix(".c").write_text(text)
shutil.rmtree((Path(tempfile.mkdtemp()) / "a").parent)
threading.Event().set(); STOP.is_set(); BUFFER.getvalue()
inspect.signature(act); print(act); logging.info("%s", act); repr(Restored())
json.dumps([Restored()], default=idle)
retried(); old(); wrapped_idle()
(await copied()).append(1)
pickled().append(1)
humanize.naturalsize(1); six.ensure_str(text); list(six.moves.range(3))
[len(chunk) for chunk in more_itertools.chunked(text, 2)]
"""
CALLS = [
    (line, verdict)
    for verdict, lines in {"violated": VIOLATED, "unproven": UNPROVEN, "verified": VERIFIED}.items()
    for line in lines.strip().splitlines()
]

# A claim, a statement, and the verdict.
OTHER_CLAIMS = [
    ("openWorldHint", "pd.read_csv(text)", "unproven"),
    ("openWorldHint", "lxml.etree.parse(text)", "unproven"),
    ("openWorldHint", "pd.read_json(f'https://{text}/a')", "violated"),
    ("openWorldHint", "pd.read_csv('https://' + io.StringIO(text).read())", "violated"),
    ("openWorldHint", "pd.read_csv(f'https://example.com/{text}')", "verified"),
    ("openWorldHint", "pd.read_csv(f'data/{text}')", "verified"),
    ("openWorldHint", "pd.read_csv(Path(text))", "verified"),
    ("openWorldHint", "pd.read_csv(io.StringIO(text))", "verified"),
    ("destructiveHint", "os.kill(1, 9)", "unproven"),
    ("destructiveHint", "os.chmod(text, 0)", "unproven"),
    ("destructiveHint", "FILE.truncate(0)", "unproven"),
    ("destructiveHint", "pd.read_csv(text); os.mkdir('new')", "verified"),
    ("destructiveHint", "with open('a', 'a') as f: csv.writer(f).writerow([text])", "verified"),
]


def tool(number, hint, body):
    value = hint == "readOnlyHint"
    head = f"@mcp.tool(annotations={{{hint!r}: {value}}})\nasync def tool_{number}({PARAMETERS}):"
    return f"{head}\n{textwrap.indent(body, '    ')}\n"


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    rows = [("readOnlyHint", line) for line, _ in CALLS] + [row[:2] for row in OTHER_CLAIMS]
    tools = [tool(number, *row) for number, row in enumerate(rows)]
    (folder / "server.py").write_text("\n".join([PRELUDE, *tools]))
    found = command(folder, "check", "--format=json", "--no-cache").json()["declarations"]
    claims = {each["name"]: each["claims"] for each in found}
    return {row: claims[f"tool_{number}"][row[0]] for number, row in enumerate(rows)}


@pytest.mark.parametrize(("statement", "expected"), CALLS)
def test_read_only(statement, expected, verdicts):
    assert verdicts["readOnlyHint", statement] == expected


@pytest.mark.parametrize(("hint", "statement", "expected"), OTHER_CLAIMS)
def test_other_hints(hint, statement, expected, verdicts):
    assert verdicts[hint, statement] == expected


def test_an_argument_that_may_be_none_proves_nothing_and_accuses_nobody(tmp_path):
    source = """
        import time

        def known(moment: float):  # effects: pure
            return time.gmtime(moment)

        def untyped(moment):  # effects: pure
            return time.gmtime(moment)

        def optional(moment: float | None):  # effects: pure
            return time.gmtime(moment)

        def required(moment):  # effects: pure
            return time.strftime("%Y", moment)
    """
    (tmp_path / "clock.py").write_text(textwrap.dedent(source))

    found = command(tmp_path, "check", "--format=json").json()["declarations"]

    assert {each["name"]: each["claims"]["side_effect_class"] for each in found} == {
        "known": "verified",
        "untyped": "unproven",
        "optional": "violated",
        "required": "verified",
    }


# A statement, and what it touches.
TOUCHES = {
    '(Path.home() / ".demo" / f"{text}.json").write_text("")': "write file ~/.demo/{}.json",
    'Path(os.path.expanduser("~/a"), "b.c").with_suffix(".d").unlink()': "delete file ~/a/b.d",
    'Path("~/a", text).expanduser().parent.mkdir(exist_ok=True)': "write file ~/a",
    'open(os.path.join(platformdirs.user_config_dir("demo"), "a"))': "read file ~/.config/demo/a",
    'Path(tempfile.mkdtemp(), "a").touch()': "write file $TMPDIR/{}/a",
    'Path("a/b").resolve().with_name("c").read_text()': "read file a/c",
    'shutil.copy("a", "b")': "read file a, write file b",
    "WRITER.writerow([])": "write file out.txt",
    'pd.read_csv("https://example.com/a.csv")': "read host example.com",
    'os.getenv("A"), os.environ["B"]': "read variable A, read variable B",
    'os.environ["A"] = text': "write variable A",
    "os.environ.update(A=text)": "write variable {}",
}


def test_calls_say_what_they_touch(tmp_path):
    functions = [f"def touch_{n}(text: str):\n    {body}\n" for n, body in enumerate(TOUCHES)]
    (tmp_path / "touching.py").write_text("\n".join([PRELUDE, *functions]))

    rows = command(tmp_path, "infer", "--format=json").json()["functions"]

    touches = {row["name"]: row["touches"] for row in rows}
    found = {
        body: sorted("{access} {kind} {name}".format(**each) for each in touches[f"touch_{n}"])
        for n, body in enumerate(TOUCHES)
    }
    assert found == {body: expected.split(", ") for body, expected in TOUCHES.items()}
