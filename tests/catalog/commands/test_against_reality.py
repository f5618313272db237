"""Runs commands in a scratch folder, and holds their classes against what they changed."""

import os
import random
import shutil
import subprocess

import pytest
from command_lines import commands

from flake8_effects.catalog.commands import Programs
from flake8_effects.catalog.holes import CHOSEN, QUOTE, UNQUOTE
from flake8_effects.results import Qualifier
from flake8_effects.taxonomy import SideEffectClass

pytestmark = pytest.mark.skipif(
    os.name != "posix" or not (shutil.which("bash") and shutil.which("git")),
    reason="needs bash and git",
)

SETUP = """
git init -q --bare --template= remote; git init -q -b main --template= work; cd work
printf 'b\\na\\na\\n' > a; echo x=1 > b; mkdir d empty; echo c > d/c
tar cf t.tar d; gzip -c a > z.gz; git add .; git commit -qm one; git branch old; git tag v1
git remote add origin ../remote; git push -q origin main old
echo 2 >> d/c; git commit -qam two; echo 3 >> b; git stash -q
echo 4 >> b; git diff > ../p.diff; git checkout -q b; echo 5 >> d/c; echo new > new
"""

COMMANDS = """
ls -la ; cat a b ; head -n 1 a ; tail -1 a ; wc -l a ; cut -d= -f1 b ; stat a ; du -s . ; od a
grep -rn a d ; diff a b ; cmp a b ; md5sum a ; realpath a ; date +%s ; env ; base64 a ; nl a
sort a ; sort -o o a ; sort -ro o a ; sort -t= -o o b ; sort --out=o a ; sort -to a ; shuf -o o a
uniq a ; uniq a o ; uniq -f 1 a ; uniq -c a o ; tee o <a ; tee -a b <a ; tee <a ; split -l 1 a
sed s/a/b/ a ; sed -i s/a/b/ a ; sed -ni p b ; sed --in s/a/b/ a ; sed 'w o' a ; sed 's/a/b/w o' a
sed -e p -e '1w o' a ; sed '1e touch o' a ; sed 's/a/touch o/e' a ; sed -n '/a/W o' a
awk '{print $1}' a ; awk '{print > "o"}' a ; awk -F= '{print $1 > $1}' b ; awk '$1 > 1' a
awk 'BEGIN {system("touch o")}' ; awk '{print | "cat >o"}' a ; awk 'BEGIN {"touch o" | getline}'
find . -name a ; find d -delete ; find . -name a -exec rm {} + ; find . -fprint o ; find . -fls o
find d -type f -exec cat {} + ; find . -name -delete ; echo o | xargs touch ; echo a | xargs cat
echo -oo a | xargs sort ; cp a o ; mv a o ; ln -s a o ; rm a ; rmdir empty ; touch o ; mkdir -p o
chmod 600 a ; truncate -s 0 a ; install a o ; dd if=a of=o ; dd if=a ; mktemp -p . ; unlink a
tar tf t.tar ; tar xf t.tar ; tar cf o a ; tar -cf - a ; tar -xOf t.tar ; tar rf t.tar a
gzip a ; gzip -c a ; gzip -l z.gz ; gunzip z.gz ; zcat z.gz ; patch -p1 -i ../p.diff
patch --dry-run -p1 -i ../p.diff ; timeout 9 touch o ; nice -n 1 env A=b touch o ; command touch o
git status ; git log -p ; git log --output=o ; git diff ; git diff --output o ; git show --stat
git blame a ; git grep a ; git ls-files ; git rev-parse HEAD ; git describe --tags ; git reflog
git branch ; git branch n ; git branch -v n ; git branch -l n ; git branch -a n ; git branch -D old
git branch -m old n ; git branch --contains HEAD ; git branch --sort refname n ; git branch -u old
git branch --show-current ; git branch --merged main ; git branch --mov old n ; git tag ; git tag n
git tag -l n ; git tag -n n ; git tag -d v1 ; git tag -am m n ; git tag --sort refname n
git config a.b ; git config a.b c ; git config --get a.b c ; git config --unset core.bare
git config -l ; git config -f o a.b c ; git config --remove-s core ; git remote -v
git remote add n x ; git remote get-url origin ; git remote show origin ; git ls-remote origin
git stash ; git stash list ; git stash show ; git stash drop ; git stash -u ; git stash create
git clean -n ; git clean -f ; git clean -fe -n ; git add -n . ; git add . ; git rm -n a ; git rm a
git commit --dry-run -a ; git commit -am --dry-run ; git reset --hard ; git checkout old -- d
git restore d ; git switch -c n ; git apply --check ../p.diff ; git apply ../p.diff ; git gc -q
git apply --stat --apply ../p.diff ; git push -n origin main ; git push origin main ; git fetch
git push origin :old ; git hash-object new ; git hash-object -w new ; git symbolic-ref HEAD
git symbolic-ref HEAD refs/heads/old ; git archive HEAD ; git archive -o o HEAD ; git fsck
git format-patch -1 ; git format-patch -1 --stdout ; git worktree list ; git notes ; git prune -n
git notes add -m m ; git reflog expire --expire=now --all ; git -C d tag n ; git mv -n a o
git -c 'diff.external=touch o' diff ; git -c alias.x=stash x ; git submodule status
git clean -n --no-dry-run -f ; git clean -n --no-dry -f ; git replace -l ; git rerere status
git remote prune -n origin ; git reflog expire --dry-run --all ; git branch -l -D old
"""

# `@` is the caller's word.
WITH_A_WORD = """
git log @ ; git log -- @ ; git log --end-of-options @ ; git log --grep @ ; git log -S @
git log --format @ ; git diff --stat @ ; git diff -- @ ; git shortlog -n @ HEAD ; git blame -n @ a
git blame -- @ ; git stash list -- @ ; git stash show -- @ ; git reflog show -- @ ; git status @
git branch --list @ ; git branch --contains @ ; git tag -l @ ; git clean -fn @ ; git clean -fn -- @
git archive @ HEAD ; git config --get @ ; find d @ ; find -- d @ ; find d -name @ ; sort @ a
sort -k @ a ; sort -- @ a ; sed s/a/b/ @ a ; sed s/a/b/ -- @ a ; awk 1 @ a ; grep @ a ; cat @
"""
OPTIONS = ["--output=o", "-oo", "-delete", "-i", "--no-dry-run"]

# Each puts a command where the shell may or may not run it.
FRAMES = [
    *("ls; @", "ls && @", "(@)", "{ @; }", "echo $( @ )", 'echo "$( @ )"', "echo `@`", "echo '@'"),
    *('echo "@"', "echo @", "echo # @", "echo a#;@", "cat <<E\n@\nE\nls", "cat <<E\n$( @ )\nE\nls"),
    *("cat <<'E'\nE\n@", "if ls; then @; fi", "for a in b; do @; done", "case a in a) @;; esac"),
    *("echo ${a:-$( @ )}", "a=$( @ )", "sh -c '@'", 'eval "@"', "[[ $( @ ) ]]", "cat <( @ )"),
    *("echo \\'; @", "echo $'\\''; @", 'echo "${a:-"}"}"; @', "echo $(echo ')'; @)", "ls | @"),
]


def run(text, folder, home):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "n", f"GIT_{role}_EMAIL": "n@example.invalid"}
    command = ["bash", "-c", text]
    subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=60)


def snapshot(root):
    found = {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }
    # Reading commands refresh the timestamps in the index, so only its entries are compared.
    if found.pop(root / "work" / ".git" / "index", None):
        found["index"] = subprocess.check_output(["git", "ls-files", "-s"], cwd=root / "work")
    return found


def misjudged(texts, template, scratch):
    """The commands that changed something but are READ_ONLY, and how many were of each kind."""
    programs = Programs()
    wrong, changing, reading = [], 0, 0
    before = None
    for text in texts:
        if before is None:
            shutil.rmtree(scratch, ignore_errors=True)
            shutil.copytree(template, scratch)
            before = snapshot(scratch)
        run(text, scratch / "work", scratch)
        classes = {behaviour.side_effect_class for behaviour in programs.shell(text)}
        reads = classes == {SideEffectClass.READ_ONLY}
        reading += reads
        if snapshot(scratch) != before:
            before = None
            changing += 1
            wrong += [text] if reads else []
    return wrong, changing, reading


def test_no_command_that_changes_files_is_read_only(tmp_path):
    template = tmp_path / "template"
    template.mkdir()
    run(SETUP, template, template)
    wrong, changing, reading = misjudged(commands(COMMANDS), template, tmp_path / "scratch")
    assert wrong == []
    assert changing > 60
    assert reading > 60


def test_no_shell_construct_hides_a_write(tmp_path):
    (tmp_path / "template" / "work").mkdir(parents=True)
    rng = random.Random(1)
    texts = []
    for _ in range(300):
        text = rng.choice(["touch o", "ls >o"])
        for frame in rng.choices(FRAMES, k=rng.randint(1, 3)):
            text = frame.replace("@", text)
        texts.append(text)
    wrong, changing, reading = misjudged(texts, tmp_path / "template", tmp_path / "scratch")
    assert wrong == []
    assert changing > 100
    assert reading > 10


def test_a_word_is_reported_if_it_can_write_and_verified_if_not(tmp_path):
    template, scratch = tmp_path / "template", tmp_path / "scratch"
    template.mkdir()
    run(SETUP, template, template)
    for text in commands(WITH_A_WORD):
        found = Programs().shell(text.replace("@", QUOTE + CHOSEN + UNQUOTE))
        tried = "; ".join(text.replace("@", option) for option in OPTIONS)
        _, changing, _ = misjudged([tried], template, scratch)
        assert {each.qualifiers for each in found} == {Qualifier.OPTION if changing else 0}, text
