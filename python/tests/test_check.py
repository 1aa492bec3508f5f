import signal
import threading
import time
from dataclasses import asdict

import pytest
from IPython.core.interactiveshell import InteractiveShell

import wickcheck


def test_results_carry_the_fields_of_the_json():
    proved, refuted = wickcheck.check('claim "mean": E[tr(Q)] = n N\nclaim E[x\' x] = n + 1')
    assert (proved.label, proved.kind, proved.verdict, proved.ok, proved.line) == ("mean", "claim", "proved", True, 1)
    assert proved.monte_carlo.status == "agrees"
    assert proved.witness is None
    assert (refuted.verdict, refuted.ok, refuted.value, refuted.difference) == ("refuted", False, "n", "-1")
    assert asdict(refuted.witness) == {"at": {"n": "1"}, "lhs": "1", "rhs": "2"}


def test_options_reach_the_engine():
    def check(**options):
        return wickcheck.check("derive E[tr(Q^2)]", **options)[0].monte_carlo

    assert check(monte_carlo=False) is None
    assert check(samples=5000).samples == 5000
    assert check(seed=1, jobs=1) == check(seed=1, jobs=3) != check(seed=2)
    with pytest.raises(ValueError, match="timeout"):
        check(timeout=-1)


def test_an_error_marks_the_source_and_keeps_the_other_results():
    with pytest.raises(wickcheck.InputError, match=r"claim E\[y\] = 0\n.*\^") as caught:
        wickcheck.check("claim E[x] = 0\nclaim E[y] = 0")
    assert [(error.line, error.column) for error in caught.value.errors] == [(2, 9)]
    assert [result.verdict for result in caught.value.results] == ["proved"]


def test_a_setting_keeps_declarations_but_not_those_of_a_failed_call():
    setting = wickcheck.Setting("dim d; random u[d] ~ Normal", standard=False)
    assert str(setting.derive("E[u' u]")) == "d"
    setting.check("random u[d] ~ Sphere")
    with pytest.raises(wickcheck.InputError):
        setting.check("random u[d] ~ Normal; dim k; claim ? = 1")
    assert str(setting.derive("E[u' u]")) == "1"
    assert sorted(setting.names) == ["d", "u"]


def test_a_path_is_read_as_a_file(tmp_path):
    paper = tmp_path / "paper.md"
    paper.write_text("<!-- wick: random z ~ Normal; claim -->\n$E[z^4] = 3$\n", encoding="utf-16")
    assert [(result.verdict, result.line) for result in wickcheck.check(paper)] == [("proved", 2)]
    with pytest.raises(wickcheck.InputError, match="cannot read"):
        wickcheck.check(tmp_path / "missing.wick")


def test_a_label_stays_text_in_a_notebook():
    page = wickcheck.check('derive "<b>": E[tr(Q)]')._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert "<math" in page


def test_long_work_lets_other_threads_run_and_obeys_ctrl_c():
    def interrupt():
        time.sleep(0.2)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        wickcheck.derive("E[tr(Q^2)]", samples=10**14, timeout=float("inf"))


def test_the_cell_magic_uses_a_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "wickcheck")
    assert shell.run_cell_magic("wick", "", "random u[n] ~ Sphere") is None
    assert shell.run_cell_magic("wick", "", "claim E[u u'] = I/n")[0].verdict == "proved"
    assert "u" in wickcheck.notebook.names

    shell.user_ns["mine"] = mine = wickcheck.Setting(standard=False)
    shell.run_cell_magic("wick", "mine", "dim k")
    assert mine.names == ["k"]
