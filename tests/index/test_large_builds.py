"""Builds that are shared among processes or done in batches. Small limits stand in for large repositories."""

import os
import shutil
import sys

import pytest

from forge import to_json
from forge.index import workers
from forge.index.catalog import background, node_indexing, session_indexing
from forge.search import text_indexing
from forge.web.site import drafting

NODES = {f"ontology/Risk/r{n}.md": f"# Risk {n}\n\nThe queue 消息队列 {'retry ' * n}[[r{n // 2}]]\n" for n in range(12)}


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    for module in (workers, text_indexing):
        monkeypatch.setattr(module, "worker_count", lambda: 2)


@pytest.fixture
def filled(talking):
    talking.commit("List the risks", NODES)
    for n in range(3):
        talking.commit(
            f"Raise the retry limit to {n}\n\nThe queue drops messages.", {f"docs/{n}.md": f"# Retry {n}\nText"}
        )
    talking.workspace.new_session("Another")
    talking.workspace.decide("Retry the queue", "it drops 消息", nodes=["Risk/r1.md"])
    return talking


def answers(repo):
    workspace = repo.workspace
    return [
        to_json(found) for found in (workspace.search("retry 队列"), workspace.why("retry queue"), workspace.export())
    ]


def forget(repo):
    shutil.rmtree(repo.root / ".git/forge/cache")


def test_results_come_in_order_from_other_processes_that_ignore_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    assert list(workers.in_batches(str, range(50), 3)) == list(map(str, range(50)))
    processes = set(workers.in_workers(eval, ["__import__('os').getpid()"] * 6))
    assert os.getpid() not in processes
    assert not (tmp_path / "imported").exists()


def test_the_work_of_a_process_that_died_is_done_here_and_errors_are_raised_here():
    dies = f"__import__('os').getpid() == {os.getpid()} or __import__('os')._exit(9)"
    assert list(workers.in_workers(eval, ["1", dies, dies, "2", "3"])) == [1, True, True, 2, 3]
    with pytest.raises(ValueError, match="'x'"):
        list(workers.in_workers(int, ["1", "x", "3"]))


def test_a_shared_build_gives_the_same_answers(filled, monkeypatch):
    expected = answers(filled)
    forget(filled)
    monkeypatch.setattr(node_indexing, "_BATCH", 3)
    monkeypatch.setattr(session_indexing, "_BATCH", 1)
    monkeypatch.setattr(background, "_BATCH", 2)
    monkeypatch.setattr(background, "_DOCS_PER_BATCH", 1)
    monkeypatch.setattr(text_indexing, "_SMALL_SEGMENT", 2)
    assert answers(filled) == expected


def test_a_shared_build_gives_the_same_site(filled, monkeypatch, tmp_path):
    for name, size in (("alone", 1000), ("shared", 10)):
        monkeypatch.setattr(drafting, "_ADDRESSES_PER_TASK", size)
        filled.json("site", str(tmp_path / name))
    assert (tmp_path / "shared/.forge-site").read_text("utf-8") == (tmp_path / "alone/.forge-site").read_text("utf-8")


def test_an_interrupted_text_build_resumes(filled, monkeypatch):
    expected, write, written = answers(filled), text_indexing.write_segment, []
    forget(filled)

    def write_until_interrupted(folder, documents):
        documents = list(documents)
        segment = write(folder, documents)
        written.append([key for key, _ in documents])
        if len(written) == 3:
            raise KeyboardInterrupt
        return segment

    monkeypatch.setattr(text_indexing, "_BATCH", 4)
    monkeypatch.setattr(text_indexing, "write_segment", write_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        filled.workspace.search("retry")
    assert answers(filled) == expected
    assert written[3] == written[2]


def test_many_small_updates_leave_few_segments_and_the_same_answers(filled):
    for number, path in enumerate(NODES):
        filled.write(path, f"# Risk {number}\n\nretry {number}\n")
        filled.workspace.search("retry")
    updated = answers(filled)
    assert 0 < len(list(filled.root.glob(".git/forge/cache/text-record-*/*.trm"))) <= 7
    forget(filled)
    assert answers(filled) == updated


def test_the_work_is_done_here_if_no_process_can_start(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/nowhere/python")
    assert list(workers.in_workers(int, "123")) == [1, 2, 3]


def test_a_broken_pipe_in_the_caller_is_not_taken_for_the_end_of_the_work():
    def tasks():
        yield from "123"
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        list(workers.in_workers(int, tasks()))
