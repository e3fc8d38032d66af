"""Faults and types in the command line, the pytest plugin and tasks."""

import shutil

import pytest

from gbaemu import Recording
from gbaemu._tools.cli import main
from tests.library.debugging.build import build, line_of, start


@pytest.fixture
def run(capsys, tmp_path):
    """Runs game.c with a bug turned on, and returns the exit code and the messages."""

    def run(bug, *options, source="game.c"):
        start(source, bug=bug).save_state().save(tmp_path / "bug.state")
        machine = [str(build(source)), "--load-state", str(tmp_path / "bug.state")]
        return main(["run", *machine, "--frames", "20", *options]), capsys.readouterr().err

    return run


def test_a_run_lists_each_fault_once_and_succeeds(run):
    code, said = run(7)
    assert (code, said.count("Fault('misaligned')")) == (0, 1)
    assert f"touch_memory at game.c:{line_of('game.c', '7 misaligned')}\n" in said
    assert said.endswith("ran 20 frames, with 1 fault\n")
    assert run(0) == (0, "gbaemu: ran 20 frames\n")


def test_a_strict_run_ends_at_a_fault_unless_it_is_accepted(run):
    code, said = run(7, "--strict", "-q")
    assert (code, "#1  main at game.c" in said) == (5, True)
    assert run(7, "--strict", "--accept", "misaligned:touch_memory")[0] == 0
    assert run(7, "--strict", "--accept", "misaligned:play")[0] == 5
    assert run(0, "--strict")[0] == 0


def test_a_strict_run_ends_at_an_error_in_the_log(run):
    assert run(29)[0] == 0
    code, said = run(29, "--strict")
    assert (code, "printed 'oops'" in said) == (5, True)


def test_a_call_through_null_is_a_crash(run):
    code, said = run(22)
    assert (code, "null pointer" in said, "#0  play at game.c" in said) == (3, True, True)


def test_a_run_exits_with_a_register(run):
    line = f"types.c:{line_of('types.c', 'call factorial')}"
    assert run(0, "--until", line, source="types.c")[0] == 0
    assert run(0, "--until", "outer", "--exit-code", "r0", source="types.c")[0] == 12
    assert run(0, "--until", "scene==LOST", source="types.c")[0] == 0
    assert run(7, "--fail-on", "fault:misaligned")[0] == 1
    assert run(0, "--exit-code", "r0")[0] == 2


@pytest.mark.parametrize(
    ("options", "failed"),
    [([], 0), (["--gba-strict"], 3), (["-o", "gba_strict=true", "--gba-accept=*:main"], 1)],
)
def test_pytest_lists_faults_or_fails_on_them(pytester, options, failed):
    shutil.copy(build("game.c"), pytester.path)
    pytester.makepyfile(
        """
        import pytest

        @pytest.mark.parametrize("bug", [0, 7, 7, 29])
        def test_bug(gba, bug):
            gba.mem.u32["mailbox_arguments"] = bug
            gba.step(12)

        @pytest.mark.gba_accept("null")
        def test_accepted(gba):
            gba.mem.u32["mailbox_arguments"] = 1
            gba.step(12)
        """
    )
    result = pytester.runpytest_subprocess("--gba-rom=game.elf", *options)
    result.assert_outcomes(passed=5 - failed, failed=failed)
    if not options:
        assert result.stdout.str().count("Fault('misaligned')") == 1
        result.stdout.fnmatch_lines(["*gbaemu found 1 fault*", "*#0  touch_memory at game.c:*"])


def test_a_task_reads_variables_with_their_types():
    pytest.importorskip("gymnasium")
    from gbaemu.rl import GBAEnv, Task, TaskError

    variables = {"lives": "lives", "lean": "boss->lean", "kind": "enemies[3].kind"}
    env = GBAEnv(build("types.c"), Task(variables=variables, reward="delta(lives)"), frame_skip=1)
    env.reset()
    steps = [env.step(0) for _ in range(6)]
    assert [reward for _, reward, *_ in steps[2:]] == [-1] * 4
    info, boss = steps[-1][-1], env.gba.vars.boss
    assert (info["lives"], info["lean"], info["kind"]) == (env.gba.vars.lives, boss.lean, boss.kind)
    assert info["lives"] < 0 > info["lean"]
    with pytest.raises(TaskError, match="float"):
        GBAEnv(build("types.c"), Task(variables={"speed": "boss->speed"})).reset()


def test_a_recording_holds_a_call_with_bytes_and_an_assignment():
    gba = start("types.c")
    gba.step(2)
    with gba.record_input() as recorder:
        gba.vars.boss.kind = 1
        gba.call("moved", (1, 2), 3, (4, 5))
        gba.call("shout", b"abc")
        gba.step(2)
    twin = start("types.c")
    Recording.replay(recorder.recording, twin)
    assert twin.save_state().digest == gba.save_state().digest
