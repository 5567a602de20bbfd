"""Runs the `thematic` lines of each page's `sh` blocks, and its `python` blocks, in order."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sample_data import SAMPLE
from thematic_tui.cli import create_app

REPOSITORY = Path(__file__).parent.parent
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SHELL_SYNTAX = re.compile(r"[|&;<>()]+")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(page):
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield language, block
        elif language == "sh":
            lines = map(str.strip, block.replace("\\\n", " ").splitlines())
            yield from ((language, line) for line in lines if line.startswith("thematic "))


def run_line(line, run):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    # A new process loads the kernels again, so only pipes and redirections get one.
    if not any(map(SHELL_SYNTAX.fullmatch, words)):
        result = run(*words[1:])
        return result.code, result.err
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, project, run, tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    namespace = {}
    for language, example in examples(page):
        if language == "python":
            exec(compile(example, page.name, "exec"), namespace)
        else:
            code, message = run_line(example, run)
            assert code == 0, f"{example}\n{message}"


@every_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_is_in_the_manual():
    from typer.main import get_command

    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = [name for name, command in get_command(create_app()).commands.items() if not command.hidden]
    assert [name for name in commands if not re.search(rf"(thematic |`){name}\b", manual)] == []


def test_ci_runs_the_readmes_test_command():
    [command] = {line for line in PAGES[0].read_text(encoding="utf-8").splitlines() if "bin/pytest" in line}
    assert command.strip() in (REPOSITORY / ".ci" / "run").read_text()
