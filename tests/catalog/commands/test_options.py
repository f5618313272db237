"""The caller's word, where a program may take it for an option."""

import shlex

import pytest
from command_lines import commands, summary, with_holes

from flake8_effects.catalog.commands import Programs
from flake8_effects.results import Qualifier

PROGRAMS = Programs()

REPORTED = {
    "git log <c>": "git log --output",
    "git -C <c> diff --stat <c>..HEAD": "git diff --output",
    "git show <c>:<c>": "git show --output",
    "git log <*><c>": "git log --output",
    "git log --<c>": "git log --output",
    "git log --grep <*><c>": "git log --output",
    "git log <c> -- a": "git log --output",
    "git shortlog -sn <c>": "git shortlog --output",
    "git stash list -- <c>": "git stash list --output",
    "git grep <c> a": "git grep --open-files-in-pager",
    "git ls-remote <c>": "git ls-remote --upload-pack",
    "git <*><c> status": "git -c",
    "git clean -n <c>": "git clean --no-dry-run",
    "git branch --list <c> <c>": "git branch --no-list",
    "git branch -a <c>": "git branch --unset-upstream",
    "find <c> -name a": "find -delete",
    "find -- . <c>": "find -delete",
    "sed -n 1p <c>": "sed --file",
    "rg -n <c> .": "rg --pre",
    "sort <c>": "sort --compress-program",
    "tar tf a <c>": "tar --use-compress-program",
    "curl -sS <c>": "curl --config",
    "kubectl get pod <c>": "kubectl get --profile",
    "kubectl logs -f <c>": "kubectl logs --profile",
    "kubectl delete pod --dry-run=client <c>": "kubectl delete --profile",
    "helm template <c> a": "helm template --post-renderer",
    "ssh <c> uptime": "ssh -E",
    "sudo timeout 5 git log <c>": "git log --output",
    "docker exec a git log «<c>»": "git log --output",
    "sh -c 'git log «<c>» | head'": "git log --output",
}

VERIFIED = """
    git log -- <c> <*><c> ; git log --end-of-options <c> ; git log origin/<c> ; git log <>/<c>
    git log --author <c> ; git log --format=<c> ; git log -n <c> ; git log -S<c> ; git log <#>
    git log <#><c> ; git log <*><#><c> ; git log <> ; git -C <c> status <c> ; git rev-parse <*><c>
    git grep -e <c> -- <c> ; git branch --list <c> ; git branch -a --contains <c> ; git tag -l <c>
    git config --get <c> ; git clean -n -- <c> ; find . -name <c> ; find ./<c> ; rg -e <c> -- <c>
    awk '{print}' <c> ; grep -r <c> <*><c> ; ls <c> ; cat <c> ; docker logs <c> ; ps -p <c>
    journalctl -u <c> ; kubectl get pods -n <c> ; kubectl logs --tail <c> -- <c> ; tar tf <c>
    sh -c 'git log «--grep=<c>» -- «<c>»'
"""

UNPROVEN = """
    helm status <c> ; npm view <c> ; podman logs <c> ; nm <c> ; git log <><c> ; git log --stat-<c>
    kubectl get pods --unheard-of <c> ; systemctl status <c> ; gh pr view <c> ; docker exec <c> ls
    sh -c 'git log "$1"' sh <c> ; identify <c> ; git tag -l <c> <c> ; git log <*>
    gh api <c>
"""


def classified(command):
    return PROGRAMS.argv(shlex.split(with_holes(command)))


@pytest.mark.parametrize(("command", "detail"), REPORTED.items())
def test_the_option_is_named(command, detail):
    found = classified(command)
    assert [each.detail for each in found if each.qualifiers & Qualifier.OPTION] == [detail]
    assert not summary(found) & {"local", "external", "runtime"}


@pytest.mark.parametrize("command", commands(VERIFIED))
def test_a_word_that_can_do_no_harm(command):
    assert summary(classified(command)) <= {"network"}


@pytest.mark.parametrize("command", commands(UNPROVEN))
def test_a_word_that_is_not_known_to_be_harmless(command):
    assert summary(classified(command)) - {"network"} == {"probably_reads"}


def test_a_command_that_mutates_anyway_may_do_more():
    found = classified("git branch <c>")
    assert summary(found) == {"write", "local"}
    assert any(each.open_ended for each in found)
    assert not any(each.open_ended for each in classified("git branch -- <c>"))


@pytest.mark.parametrize(("complete", "expected"), [(True, set()), (False, {"probably_reads"})])
def test_a_users_entry_verifies_only_if_it_is_complete(complete, expected):
    programs = Programs([("mine.toml", [{"names": "a", "does": "read", "complete": complete}])])
    assert summary(programs.argv(["a", with_holes("<c>")])) == expected
