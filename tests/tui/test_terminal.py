"""The whole program, on a real pseudo-terminal."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from engine.project import Project
from sample_data import SAMPLE
from tests.tui.pty import THEMATIC, Terminal, termios

MAIN_SCREEN = b"\x1b[?1049l"


def test_open_move_seed_quit_and_reopen(project, tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    with Terminal([*THEMATIC, "sample.nbib"], size=(80, 24), cwd=tmp_path) as terminal:
        terminal.wait_for("s seed")
        terminal.press("down", "4", "down", "s")
        terminal.wait_for("Grew M1", timeout=120)
        terminal.press("m")
        terminal.wait_for("Themes · My themes")
        terminal.press("q")
        assert terminal.wait() == 0
        # Only the terminal's own sixteen colours, on its own background.
        assert not re.search(rb"\x1b\[(\d+;)*(38|4[0-8]|10[0-7])(;\d+)*m", terminal.output)
    assert [path.name for path in tmp_path.glob("*.themes")] == ["sample.themes"]
    with Terminal(THEMATIC, cwd=tmp_path, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for(re.compile(r"^ M1 ", re.MULTILINE))
        assert not re.search(rb"\x1b\[(\d+;)*(3[0-8]|9[0-7])(;\d+)*m", terminal.output)
        terminal.settle(1)
        assert terminal.read(1) == b""  # an idle screen sends nothing


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP", "a hang-up with no signal"])
def test_the_process_goes_and_the_place_stays(project, ending):
    with Terminal([*THEMATIC, project.folder.path], controlling=ending.startswith("SIG")) as terminal:
        terminal.wait_for("s seed")
        terminal.press("]")
        terminal.wait_for("[Drugs]")
        if ending.startswith("SIG"):
            terminal.child.send_signal(getattr(signal, ending))
            terminal.wait(10)
            assert MAIN_SCREEN in terminal.output and termios.tcgetattr(terminal.fd)[3] & termios.ECHO
        else:
            terminal.hang_up()
            terminal.wait(10)
    assert Project.open(project.folder.path).recall("explorer")["focus"] == "Drugs"


def test_changed_files_ask_before_they_are_added(project, tmp_path):
    extra = "\nTI  - One more record on pentamidine.\nAB  - It was added later.\n"
    (tmp_path / "sample.nbib").write_text(SAMPLE.read_text(encoding="utf-8") + extra, encoding="utf-8")
    count = len(project.snapshot.corpus)
    with Terminal([*THEMATIC, "sample.nbib"], cwd=tmp_path) as terminal:
        terminal.wait_for("make a new project")
        terminal.press("a", "enter")
        terminal.wait_for(f"{count + 1:,} records", timeout=120)


def test_near_matches_are_announced_after_an_import(tmp_path):
    entry = "TY  - JOUR\nTI  - Pentamidine in the night\nAU  - Lee, A\nPY  - {}\nAB  - A trial.\nER  - \n"
    (tmp_path / "one.ris").write_text(entry.format(1990))
    (tmp_path / "two.ris").write_text(entry.format(1991))
    with Terminal([*THEMATIC, "one.ris", "two.ris"], cwd=tmp_path) as terminal:
        terminal.wait_for("1 pair of records may be duplicates. D shows", timeout=120)


def test_without_a_terminal_it_says_which_commands_to_use(run, tmp_path):
    result = run("demo")
    assert result.code == 1 and "thematic build" in result.err and "thematic themes" in result.err
    assert "absent.csv: there is no such file" in run("absent.csv").err and not list(
        tmp_path.glob("*.themes")
    )


def test_an_unexpected_error_is_logged_without_the_text(tmp_path):
    program = (
        "from thematic_tui.cli.failures import failures_as_messages\n"
        "import sys\n"
        "with failures_as_messages(): raise KeyError(sys.argv[1])"
    )
    done = subprocess.run([THEMATIC[0], "-c", program, "private abstract"], capture_output=True, text=True)
    logged = Path(done.stderr.split()[-1]).read_text()
    assert done.returncode == 70 and "KeyError" in logged and "private" not in logged + done.stderr
