"""What commands are found to do."""

import shlex

import pytest
from command_lines import commands, summary, with_holes

from flake8_effects.catalog.commands import Programs

PROGRAMS = Programs()

# Each key lists everything that is found beyond "a process ran and changed nothing".
ARGV = {
    "": """
        ls -la <> ; /usr/bin/git log ; <>/bin/git status ; git.exe diff ; grep -rn <> <*> ; cat <*>
        git -C <> log --oneline -- <*> ; git branch ; git branch --show-current ; git tag -n5
        git branch --list <> ; git branch -a --contains <> ; git branch --sort <> ; git tag -l v*
        git config user.name ; git config --get-regexp a b ; git config -f x a.b ; git stash list
        git remote -v ; git clean -nd ; git log -c ; git -c color.ui=never log ; git log -n<>
        git log -<#> ; git apply --check <> ; git worktree list ; git push --help ; rm --version
        git log --output-indicator-new=x ; git --no-pager show <> ; git rev-parse <*>
        sed -n 1,5p x ; sed s/w/e/g x ; sed -e /we/d -e 's|a|b|' ; awk '$1 > 2 {print $1}' x
        sort -to x ; find . -name -delete ; find <> -type f -exec grep -l x {} + ; tar tzf <>
        gzip -dc x ; unzip -l x ; tee /dev/null ; dd if=x of=/dev/null ; kill -0 <> ; date +%s
        sudo -u <> ls ; env A=<> ls ; env ; timeout <> ls ; nice -n 5 time ls ; xargs -0 grep x
        bash -lc 'ls | wc' ; sh -c 'cat "$1"' sh <> ; sh -c 'ls <#>' ; command -v rm ; watch ls
        docker ps -a ; docker compose -f x logs -f ; podman image ls ; docker exec -it <> ls -d
        kubectl config view ; kubectl version --client ; helm repo list ; kind get clusters
        terraform -chdir=x fmt -check ; python3.12 -m pip list ; python --version ; node -v
        systemctl --user status <> ; journalctl -u <> ; ip -br addr show ; ip route ; ffprobe <>
        npm ls ; go env ; rg -e --pre ; service x status ; java -version ; date -Iseconds
        git replace --list ; git replace ; git rerere status ; git reflog expire --dry-run --all
        git branch -l -D x ; kill -s 0 1 ; wipefs /dev/x ; nft list ruleset ; ollama list
        isort --check . ; git add -n -- --no-dry-run ; sh -c 'ls «<c>»'
        find . -print -quit ; tar -t --occurrence -f a b ; crontab -l
    """,
    "network": """
        curl -fsSL https://a.invalid/<> ; curl -o /dev/null -w x a ; curl -XGET a ; curl -G -d x a
        curl -H -d a ; wget -qO- a ; wget --spider a ; git push -n ; ssh a.invalid ls -l ; dig a
        kubectl --context <> -n <> get pods -o json ; kubectl logs -f <> ; kubectl auth can-i delete
        kubectl exec <> -n x -- nslookup a ; kubectl apply -f <> --dry-run=client ; oc get pods
        kubectl rollout status <> ; kubectl cluster-info dump ; kubectl delete x --dry-run
        helm upgrade a b --dry-run ; helm get values <> ; gh pr list ; gh api repos/<> ; npm view x
        gh api -X GET search -f q=<> ; gh api graphql -f 'query={a}' ; aws s3 cp s3://a/b -
        aws --region <> ec2 describe-instances ; aws s3 ls ; rsync -n a h:b ; pip list --outdated
        curl https://a.invalid<> ; curl https://<>@a.invalid/ ; velero backup get
        git remote prune --dry-run origin ; curl -X POST -X GET a ; rclone lsjson a: ; curl <>
        kubectl delete x --dry-run=none --dry-run=server ; curl https://a.invalid/<c>
        psql -At -d a -c 'SELECT 1' ; mysql -e 'SHOW TABLES' a
        curl -G --data-urlencode q=<c> https://a.invalid/search ; curl a.invalid:80/items
    """,
    "network open_host": "curl https://a.invalid<c> ; aws ec2 describe-instances --filters <c>",
    "network external probably_reads": """
        curl -d x https://a.invalid/jobs/1/cancel ; curl -d action=delete https://a.invalid/api
        curl --json '{"method": "host.update"}' https://a.invalid/rpc
    """,
    "network chosen_host": """
        curl https://<c>/a ; ssh me@<c> uptime ; ping -c 1 <c> ; git ls-remote -- <c>
        wget -O - -- <c>
    """,
    "write local": """
        git branch <> ; git branch -v x ; git tag v1 ; mkdir a ; git commit -m --dry-run ; gzip -k x
        sudo touch a ; git remote add a b ; git checkout -b <> ; git replace a b
        git add -n --no-dry-run a ; git config --add a.b c
    """,
    "write local alters": """
        git branch -d x ; git config a.b <> ; git stash ; git stash -m x ; git checkout <> ; gzip x
        git reset HEAD~ ; kubectl config use-context x ; systemctl restart x ; kill -9 <>
        docker stop x ; ip link set x up ; go env -w A=b ; git restore --staged a ; chmod 600 a
        git commit --amend ; git rerere ; git rerere forget a ; dmesg --console-off ; kill -0 -9 1
    """,
    "write local housekeeping": "mkdir -p a/b ; mktemp -d",
    "write local overwrites": """
        cp <> b ; sort -ro out x ; sort --output=out ; tee a
        git diff --output out ; tar czf out <> ; tar -xf <> ; uniq a b ; dd of=x ; terraform fmt
        ffmpeg -i <> out.mp3 ; git stash show --output=x ; find . -fprint x ; sort -t= -o x
        openssl req -new -newkey rsa:2048 ; terraform fmt -check -check=false ; sort -o <> ; tree -R
        black --check=<> . ; cp -n -f a b ; git format-patch --stdout --output=x
        cp -r a/. b ; cp -rT a b ; ln -sfn a b ; ln -f a b ; git branch -f a b ; git tag -f a
        gofmt -w a ; docker cp c:a/. b ; docker cp c:a . ; adb pull a ; convert <> -flip b.png
    """,
    "write local overwrites alters": """
        sed -i.bak s/a/b/ x ; sed -ni p x ; yq -i .a+=1 x ; sponge x ; patch -p1 ; 7z rn a b c
        mogrify -resize 50% x ; magick mogrify -resize 50% x ; gofmt -w -r a x ; crontab -e
        cp -r a b ; cp -b a b ; cp --backup=numbered a b ; install -b a b ; mv --exchange a b
        ln -sf a b ; dd of=x oflag=append ; git branch -f a a~ ; git tag -f a a~ ; ssh-keygen -f k
        docker cp c:a b ; adb pull a b ; convert a -flip a ; magick <> -flip <>
        convert a.gif[0] -flip gif:./a.gif
    """,
    "write local overwrites alters runtime": "awk -i inplace NR>1 x",
    "destructive write local alters": """
        git stash drop ; git reflog delete HEAD@{1} ; git checkout -f HEAD~ ; git checkout -f -
        git switch -f - ; find . -delete -quit ; tar --delete --occurrence -f a b ; ufw delete 1
        virsh snapshot-delete a --current
    """,
    "write local overwrites chosen_target": """
        cp -- a <c> ; cp -t <c> a b ; sort -o <c> ; tar cf <c> a
    """,
    "write local appends": "tee -a log ; pip list --log-file x",
    "destructive local": """
        rm -rf a ; git branch -D <> ; git branch -df x ; git reset --hard ; git clean -fdx
        git checkout -- a ; git stash clear ; find . -delete ; find -- . -delete ; docker rm x
        docker system prune -f ; docker compose down -v ; sudo env A=b timeout 5 rm a
        git clean -e -n ; git clean -f --dry-run --no-dry-run ; git clean -n --no-dry-run -f
        git clean --dry-run=<> ; xargs rm ; find . -exec rm {} ';' ; wipefs -a /dev/x
        git checkout -f main ; ufw delete allow 22 ; mv a /dev/null
    """,
    "destructive local chosen_target": "rm <c> ; rm -- <*><c>",
    "network external": """
        git push ; git push -u origin <> ; curl -d <> a ; curl -sX POST a ; helm install a b
        gh api a -f b=c ; npm publish ; aws ec2 run-instances ; gcloud compute instances create list
        curl -X GET -X POST a ; curl -X GET a --next -d x b ; git push --force --no-force
    """,
    "network external alters": """
        curl --request=PATCH a ; kubectl apply -f - ; kubectl apply --dry-run=none ; az vm stop
        kubectl scale <> ; gh issue close ; gh api graphql -f 'query=mutation {a}' ; terraform apply
        kubectl argo rollouts promote a ; gcloud run deploy ; aws ec2 stop-instances ; dbt run
    """,
    "network external overwrites": "scp a h:b ; rsync -a a h:b ; aws s3 cp a s3://b ; curl -T a b",
    "network destructive external": """
        git push -f ; git push origin +main ; git push origin :old ; git push --delete origin a
        git push --force-with-lease=a ; curl -X DELETE a ; kubectl -n x delete pod a ; tofu destroy
        helm uninstall a ; gh repo delete a ; gh api -X DELETE a ; aws s3 rm s3://a
        az group delete ; psql -c 'SELECT 1' -c 'DROP TABLE a'
        ssh h rm a ; kubectl exec p -- sh -c 'rm a' ; rsync --delete a h:b
        kubectl delete pod --dry-run=client --dry-run=none a ; git push --delete --no-force o a
        gcloud storage rsync a gs://b --delete-unmatched-destination-objects
    """,
    "destructive external": "docker exec c rm a",
    "network destructive external alters": """
        gh pr merge -d ; git push -f origin origin/main~:main ; kubectl replace --force -f a
        kubectl apply --prune -f a
    """,
    "network external overwrites alters": "scp -r a h:b ; kubectl cp a p:b",
    "network write local overwrites alters": "scp -r h:a b ; kubectl cp p:a b",
    "network write local": "git fetch <> ; git clone a ; wget a",
    "network write local alters": "pip install <> ; uv sync ; yarn ; git pull",
    "network write local alters probably_reads": "npm audit fix --dry-run=false",
    "network write local chosen_host": "git clone -- <c>",
    "network write local overwrites": """
        curl -so out a ; curl -O a ; scp h:a b ; kubectl cluster-info dump --output-directory=x
    """,
    "spawn local": "nohup ls ; setsid ls ; docker start a",
    "spawn write local runtime": """
        docker run -d <> ; docker run -p 1:1 -itd a
    """,
    "spawn write local alters runtime": "docker compose up -d",
    "write local runtime": "docker run a ls -d",
    "runtime": """
        make ; make --version ; <> ; <*> ; <> log ; git <> ; git <*> ; git frob ; git stash <>
        ./ls ; scripts/test ; sh -c <> ; sh -c 'ls <>' ; bash x.sh -c ls ; sh ; sudo <*> ; env <> a
        timeout 5 <*> ls ; python x.py ; python -c 'x' ; python -m ls ; npm run x ; sed <> x
        awk 'BEGIN {system("x")}' ; rg --pre x ; git -c alias.a=b status ; xargs -I% sh -c 'ls %'
        docker exec c <*> ; aws ec2 <> ; aws ec2 describe-<> ; env LD_PRELOAD=x ls ; tar <> x
        gcloud compute frob ; kubectl <> pods ; env -S 'rm a' ; git lo<> ; node -v x.js ; rm<>
        git --unheard-of frob ; gh frob list ; ip netns exec a ls ; git archive --exec=x HEAD
        git submodule foreach <> ; tar tf a --rsh-command=x ; diff3 --diff-program=x a b c
    """,
    "network runtime": """
        curl -X <> a ; ssh h <> ; ssh h ; kubectl exec p -- <*> ; gh api -X <> a ; psql a
        psql -c <> ; mysql -e 'SELECT 1 \\! ls'
    """,
    "network external runtime": "git <*> push",
    "probably_reads": """
        find . <*> ; git log <*> ; git branch <*> ; git <*> log ; git -C <*> status ; git log --<>
        sed -n <>p x ; sort --out=x ; uniq -- <*> ; git --unheard-of x log ; /opt/x/ls ; uv run ls
        env PATH=x ls ; sudo --unheard-of ls ; git clean -n <*> ; sed 's/a/b/e' ; xargs sort
        git clean -n --no-dry -f ; env GIT_PROXY_COMMAND=x git log ; <c>/bin/git log ; nm <*>
    """,
    "network probably_reads": """
        kubectl <*> get pods ; kubectl exec p <*> -- ls ; terraform plan ; gcloud compute disks list
        curl -d x https://a.invalid/search ; aws iam get-user ; npx eslint .
        curl https://a.invalid/item/1/delete ; curl a.invalid:80/item/1/delete
        curl -G --data-urlencode 'q=DROP DATABASE x' https://a.invalid/query
        curl -X GET -d a=b -d action=delete https://a.invalid/api
        curl --url-query query=<c> https://a.invalid/exec
        kubectl cluster-info <*> ; curl -w <c> a ; curl -H 'X-HTTP-Method-Override: DELETE' a
    """,
}

SHELL = {
    "": [
        "",
        "ls | grep a && echo b || true; pwd",
        "ls <#> 2>/dev/null >&2 2>&1 <in &>/dev/null 3>&-",
        "echo 'a > b; rm c' \"d | e\" f\\>g # > h",
        'A=1 B="$(pwd)"; echo ${A:-x} $((1 > (2))) `date`',
        "if [ -f a ]; then cat a; elif ! true; then :; else (cd b; ls); fi",
        'for f in a b; do wc "$f"; done; while read x; do echo $x; done <a',
        "case $a in rm|b) ls;; (c) pwd;; *) ;; esac",
        "[[ a > b && -f c ]] && { ls; }",
        "cat <<'E'\n$(rm a)\nE\nls",
        "cat <<-E\n\trm a\n\tE",
        "diff <(ls a) <(ls b); cat <<< 'rm a'",
        "sleep 1 & sleep 2 & wait",
        "a=(rm b); git \\\n  log",
        "echo a#b | tee >(wc)",
        "ls «<c>» a«<>»/b",
        'echo "$(ls «<c>»)"',
        "sh -c «ls «<c>»»",
    ],
    "write local overwrites": ["ls >a", "> a", "ls 2>a", "ls &>a", "ls >&a", "{ ls; } >|a"],
    "write local appends": ["echo a >> b", "cat <<E >>b\na\nE"],
    "write local overwrites chosen_target": ["ls > «<c>»"],
    "destructive local": [
        "ls\nrm a",
        "echo $(rm a)",
        'echo "`rm a`"',
        "echo ${a:-$(rm a)}",
        "echo $((1 + $(rm a)))",
        "cat <<E\n$(rm a)\nE",
        "cat <<E; ls\nx\nE\nrm a",
        "for a in $(rm a); do :; done",
        "case a in a) rm a;; esac",
        "[[ $(rm a) ]]",
        "cat <(rm a)",
        "A=$(rm a)",
        "r'm' a",
        "\\rm a",
        "$'rm' a",
        "ls() { rm a; }",
        "eval 'rm a'",
        "echo a#b; rm a",
    ],
    "destructive local chosen_target runtime": ["rm -rf <c>"],
    "destructive local runtime": ["rm a; echo 'b"],
    "spawn local": ["ls &", "ls & true || wait", "(ls &); wait", "ls & wait 1"],
    "spawn local runtime": ["nohup ./serve &"],
    "network external": ["echo a > /dev/tcp/h/1"],
    "runtime": [
        "<>",
        "<#>",
        "ls <>",
        "ls '<>'",
        'ls "<>"',
        "ls # <>",
        'ls "«<c>»"',
        "ls '«<c>»'",
        "ls # «<c>»",
        "ls \\«<c>»",
        "ls «<c>»<c>",
        "ls «<c>",
        "echo `ls «<c>»`",
        "cat <<E\n«<c>»\nE",
        "sh -c «ls <c>»",
        "eval ls «<c>»",
        "ls <*>",
        "git <#>",
        "$cmd a",
        'sh -c "ls $a"',
        "ls | sh",
        "make | tail",
        "echo $(ls",
        "ls )",
        "ls >",
        "cat <<E\na",
    ],
    "probably_reads": [
        "find . $flags",
        'find . "$@"',
        "find . -{delete,print}",
        "PATH=. ls",
        'F=-delete; find . "$F"',
        'find . "${flags[@]}"',
        'git log "$REV"',
    ],
    "network": ["ssh h ls <#>", "ssh h «ls «<c>»»"],
    "network runtime": ["ssh h ls «<c>»"],
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [(command, expected) for expected, lines in ARGV.items() for command in commands(lines)],
)
def test_argv(command, expected):
    assert summary(PROGRAMS.argv(shlex.split(with_holes(command)))) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"), [(text, expected) for expected in SHELL for text in SHELL[expected]]
)
def test_shell(text, expected):
    assert summary(PROGRAMS.shell(with_holes(text))) == set(expected.split())


def test_empty_argv_is_not_known():
    assert summary(PROGRAMS.argv([])) == {"runtime"}


@pytest.mark.parametrize(
    ("text", "details"),
    [("sudo /usr/bin/git -C a push", ["git push"]), ("make all | tail", ["make"])],
)
def test_detail_names_the_command_that_matters(text, details):
    assert [behaviour.detail for behaviour in PROGRAMS.shell(text)] == details


def test_changing_an_answer_does_not_change_the_next():
    PROGRAMS.argv(["ls"]).clear()
    assert PROGRAMS.argv(["ls"])
