import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import wickcheck

WICK = str(Path(sysconfig.get_path("scripts"), "wick"))
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")


def wick(*arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([WICK, *arguments], input=given, capture_output=True, timeout=600)


def start(*arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen([WICK, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.parametrize(
    ("statement", "status"),
    [("claim E[x' x] = n", 0), ("claim E[x' x] = 2", 1), ("claim foo = 1", 2), ("derive E[inv(Q + I)]", 3)],
)
def test_the_exit_status_tells_the_outcome(statement: str, status: int) -> None:
    assert wick("check", "--no-mc", "-e", statement).returncode == status


def test_it_is_called_wick_however_it_is_started() -> None:
    assert wick("--version").stdout.decode().split() == ["wick", wickcheck.__version__]
    refused = subprocess.run([sys.executable, "-m", "wickcheck", "prove"], capture_output=True)
    assert refused.returncode == 2 and b"Usage: wick " in refused.stderr


def test_the_prompt_reads_a_pipe() -> None:
    assert wick("repl", "--no-mc", given=b"E[tr(Q)]\nE[x x'] = I\n").stdout.split(b"\n") == [b"n N", b"proved", b""]


def test_the_server_speaks_the_protocol() -> None:
    messages = [{"id": 1, "method": "initialize", "params": {}}, {"id": 2, "method": "shutdown"}, {"method": "exit"}]
    bodies = [json.dumps(message).encode() for message in messages]
    with start("lsp") as server:
        # Its input stays open, as an editor leaves it.
        server.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
        server.stdin.flush()
        assert b'"hoverProvider":true' in server.stdout.read()
        assert server.wait() == 0


@posix
def test_ctrl_c_keeps_what_is_done() -> None:
    with start("check", "--samples", "1e14", "-e", "claim n = n; derive E[tr(Q^2)]") as run:
        assert b"proved" in run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert (run.wait(), run.stderr.read()) == (130, b"interrupted after 1 of 2 statements\n")


@posix
def test_ctrl_c_ends_a_command_that_waits_for_input() -> None:
    with start("repl", "--no-mc") as run:
        run.stdin.write(b"n\n\n")
        run.stdin.flush()
        assert run.stdout.readline() == b"n\n"
        run.send_signal(signal.SIGINT)
        assert (run.wait(timeout=600), run.stderr.read()) == (-signal.SIGINT, b"")


@posix
def test_a_closed_pipe_ends_it_quietly(tmp_path: Path) -> None:
    (tmp_path / "long.wick").write_text("claim 1 = 1\n" * 20_000)
    with start("check", str(tmp_path / "long.wick")) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.wait(), run.stderr.read()) == (141, b"")
