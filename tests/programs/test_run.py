"""`hashsoc run`: streams, arguments, exit statuses, and what can go wrong."""

import re
import signal
import subprocess

import pytest

from hashsoc.soc.program import ProgramError
from hashsoc.soc.sim import traces
from hashsoc.soc.sim.running import Stopped
from tests.host.cli.helpers import children, complaints, is_running, refusal, started
from tests.programs.running import SHA256, simulator_for
from tests.support import hashsoc

RUN = ("run", "-d", "sim:sha256:x1")
ENDLESS = '#include <stdio.h>\nint main(void) { puts("on"); for (;;) %s; }'


@pytest.fixture
def source(tmp_path):
    def write(text):
        simulator_for(SHA256)
        (tmp_path / "my program.c").write_text(text)
        return tmp_path / "my program.c"

    return write


def test_streams_arguments_flags_and_status(source):
    path = source(r"""
    #include <errno.h>
    #include <math.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    static _Thread_local int local = 5;
    static int variable = 6;
    static void __attribute__((constructor)) first(void) { variable++; }
    static void last(void) { printf("|%d %d %.2f", local, variable, sqrt(variable + 2)); }
    int main(int argc, char **argv) {
        atexit(last);
        for (int byte; (byte = getchar()) != EOF;) putchar(byte);
        for (int i = 0; i < argc; i++) printf("[%s]", strdup(argv[i]));
        strtol("99999999999999", NULL, 10);
        fprintf(stderr, "%s %d\n", TEXT, errno == ERANGE);
        return 42;
    }
    """)
    given, flags = bytes(range(256)) * 20, "-O1 '-DTEXT=\"a b\"'"
    result = hashsoc(*RUN, path, "--cflags", flags, "--", "-d", "", 'é"--', "--", input=given)
    assert result.stdout == given + '[my program][-d][][é"--][--]|5 7 3.00'.encode()
    assert (result.returncode, complaints(result)) == (42, ["a b 1"])


def test_a_read_error_is_not_the_end_of_the_input(source, tmp_path):
    path = source("""
    #include <stdio.h>
    int main(void) { return getchar() == EOF ? 4 + 2 * !!ferror(stdin) + !!feof(stdin) : 0; }
    """)
    with (tmp_path / "x").open("w") as unreadable, started(*RUN, path, stdin=unreadable) as process:
        assert process.wait() == 6


def test_a_compile_error_shows_the_compilers_lines(source, tmp_path):
    source("int main(void) {\n    return missing;\n}")
    result = hashsoc(*RUN, "my program.c", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, b"")
    assert re.search(
        r"^my program.c:2:12: error: .missing. undeclared", result.stderr.decode(), re.M
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["none.c"], "none.c: No such file"),
        ([__file__], "must end in .c"),
        (["-d", "/dev/ttyUSB9", "x.c"], "flash BOARD --program"),
        (["-d", "sim:sha256:x9", "x.c"], "unknown engine"),
        (["x.c", "--cflags", "'"], "no closing quotation"),
        (["x.c", "--stack", "0"], "at least 2048; 0 is not"),
        (["x.c", "--stack", "-4096"], "at least 2048; -4096 is not"),
        (["x.c", "--stack", "4100"], "a multiple of 16"),
        (["x.c", "--stack", "16K"], "Invalid value for '--stack'"),
        (["x.c", "--board", "ulx3s", "-d", "sim"], "--board or -d, not both"),
        (["x.c", "--board", "ulx3s:13F"], "unknown variant '13F'"),
        (["x.c", "--board", ""], "unknown board"),
        (["x.c", "--profile", "bmw"], "are for a --board"),
    ],
)
def test_refusals(arguments, words):
    assert words in refusal(hashsoc("run", *arguments), 2)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "return *(int *volatile){0};",
            r"load access fault of address 0x0 at 0x\w+ in fail \(program0.c:1\)",
        ),
        ("*(volatile char *)fail = 0; return 0;", "store access fault .* in fail"),
        ("return *(int *volatile){(int *)((char *)&n + 1)};", "misaligned load .* in fail"),
        ("__builtin_trap();", "(breakpoint|illegal instruction) at .* in fail"),
        ("return (int (*volatile)(void)){0}() + 1;", "no code at 0x0, to return to .* in fail"),
        (
            "volatile char big[4000]; big[n] = 1; return n < 0 ? 0 : fail(n + 1) + big[0];",
            "stack overflow .* in fail",
        ),
        ("for (;;) {}", r"stopped after 100,000 cycles, at 0x\w+ in fail"),
    ],
)
def test_a_trap_names_its_cause_and_its_function(run, body, words):
    source = f"__attribute__((noipa)) int fail(int n) {{ (void)n; {body} }}"
    source += " int main(void) { return fail(0); }"
    with pytest.raises(Stopped, match=words):
        run(SHA256, source, cycles=100_000)


def test_a_trap_exits_with_3_after_the_output_so_far(source):
    result = hashsoc(*RUN, source(ENDLESS % "*(volatile int *)0x20000000 = 1"))
    assert (result.returncode, result.stdout) == (3, b"on\n")
    assert re.match(r"hashsoc: trap: store access fault .* in main", *complaints(result))


def statistics(result):
    """The cycles, the stack used and the stack's size."""
    numbers = r"hashsoc: (\S+) cycles, (\S+) of (\S+) bytes of stack"
    return [int(n.replace(",", "")) for n in re.fullmatch(numbers, complaints(result)[0]).groups()]


def test_stats_give_the_exact_cycles_and_stack(source):
    path = source(r"""
    #include <hashsoc.h>
    #include <stdio.h>
    extern char hash_stack_top[];
    int main(void) {
        uint64_t start = cycles();
        char *lowest;
        __asm__ volatile("addi sp, sp, -2000; mv %0, sp; addi sp, sp, 2000" : "=r"(lowest));
        while (cycles() - start < 30000) {}
        printf("%d", hash_stack_top - lowest);
    }
    """)
    result = hashsoc(*RUN, path, "--stats", "--stack", "4112")
    cycles, used, size = statistics(result)
    assert (result.returncode, used, size) == (0, int(result.stdout), 4112)
    assert 30_000 < cycles < 33_000


@pytest.mark.parametrize(
    ("body", "used", "words"),
    [
        ("addi sp, sp, -16; ebreak", 16, "trap: "),
        ("addi sp, sp, -16; jr zero", 16, "trap: jump to where there is no code"),
        ("addi sp, sp, -2048; addi sp, sp, -16; sw ra, 0(sp)", 2064, "the stack has 2048 bytes"),
        ("addi sp, sp, -1024; 1: j 1b", 1024, "stopped after 5,000 cycles"),
    ],
)
def test_stats_leave_out_the_report_of_a_trap(source, body, used, words):
    path = source(f'__attribute__((naked)) int main(void) {{ __asm__("{body}"); }}')
    result = hashsoc(*RUN, path, "--stats", "--stack", "2048", "--max-cycles", "5000")
    assert (result.returncode, statistics(result)[1:]) == (3, [used, 2048])
    assert words in complaints(result)[1]


def test_a_huge_stack_is_told_both_sizes(source):
    result = hashsoc(*RUN, source("int main(void) {}"), "--stack", str(2**70))
    assert re.search(r"needs 1,180,[\d,]+ bytes of SRAM.* has 16,777,216", refusal(result, 2))


def test_a_failed_assertion_is_printed(run):
    result = run(SHA256, "#include <assert.h>\nint main(int n, char **v) { assert(n == 2 && v); }")
    assert result.status == 134 and "n == 2" in result.errors


@pytest.mark.parametrize(
    ("variable", "words"),
    [
        ("char big[17000000]", r"needs 17,0\d\d,\d+ bytes of SRAM.* has 16,777,216"),
        (
            "HASH_MEMORY char big[5000000]",
            r"needs 5,0\d\d,\d+ bytes of HASH_MEMORY.* has 4,194,304",
        ),
    ],
)
def test_a_program_that_is_too_large_is_told_both_sizes(run, variable, words):
    with pytest.raises(ProgramError, match=words):
        run(SHA256, f"#include <hashsoc.h>\n{variable};\nint main(void) {{ return big[5]; }}")


@pytest.mark.parametrize(
    ("ending", "loop"),
    [(signal.SIGINT, ""), (signal.SIGKILL, "getchar()")],
    ids=["ctrl-c", "killed"],
)
def test_no_simulator_outlives_the_command(source, ending, loop):
    with started(*RUN, source(ENDLESS % loop), stdin=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"on\n"
        (simulator,) = children(process.pid)
        process.send_signal(ending)
        assert process.wait(60) in (130, -signal.SIGKILL)
        assert process.stdout.read() == b""  # It ends only when the simulator has.
        assert ending == signal.SIGKILL or not is_running(simulator)


def test_a_closed_pipe_ends_the_run(source):
    with started(*RUN, source(ENDLESS % 'puts("more")')) as process:
        process.stdout.close()
        assert process.wait() == 141


@pytest.mark.full
def test_a_trace_is_written(source, tmp_path):
    result = hashsoc(
        *RUN, source(ENDLESS % ""), "--max-cycles", "1000", "--trace", tmp_path / "t.fst"
    )
    assert result.returncode == 3 and traces.is_complete(tmp_path / "t.fst")
