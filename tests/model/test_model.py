"""The tracer and the scheduler, against loops whose cost is known and against llvm-mca itself."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from assembly import AARCH64, assembly
from cycles import CORES, estimate, trace_cycles
from tracer import NEON, Trace, trace, trace_stages

TURNS = 20000
N1 = "Neoverse N1"


def written(lines: list[str], repeats: int) -> Trace:
    """A trace of assembly, which may hold the marks "!" and "<N"."""

    def encode(line: str) -> str:
        command = ["llvm-mc-19", f"-triple={AARCH64}", "-mattr=+v8.4a", "-show-encoding"]
        listing = subprocess.check_output(command, input=line, text=True)
        return "".join(re.findall(r"0x(\w\w)", listing.partition("encoding")[2]))

    words = [line if line[0] in "!<" else encode(line) for line in lines]
    count = sum(word[0] not in "!<" for word in words) * repeats
    return Trace(count, 0, (" ".join(words * repeats),))


def cycles_a_turn(lines: list[str], core: str = N1) -> float:
    return trace_cycles(written(lines, 1000), core) / 1000


class Tracer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            source, program = Path(__file__).with_name("known_work.cpp"), f"{folder}/known-work"
            subprocess.run(["aarch64-linux-gnu-g++", "-O1", source, "-o", program], check=True)
            cls.whole = trace([program], NEON, 100)
            stages = {"adding": " adding$", "multiplying": " multiplying$", "main": " main$"}
            cls.stages = trace_stages([program], NEON, 100, stages)

    def test_counts_each_stage_exactly(self):
        stages = self.stages["two loops"]
        self.assertEqual(stages["adding"].instructions, 100 * (3 * TURNS + 1))
        self.assertEqual(stages["multiplying"].instructions, 100 * (TURNS + 1))
        total = sum(stage.instructions for stage in stages.values())
        self.assertEqual(total, self.whole["two loops"].instructions)

    def test_keeps_all_of_a_short_region(self):
        self.assertEqual(len(self.whole["short"].sample), self.whole["short"].instructions)

    def test_misses_half_of_random_branches_and_learns_a_pattern(self):
        self.assertAlmostEqual(self.whole["random"].misses / TURNS, 0.5, delta=0.03)
        self.assertLess(self.whole["periodic"].misses, 30)

    def test_a_counter_in_memory_is_a_chain(self):
        # A load of 4 cycles, an addition and a store.
        self.assertAlmostEqual(trace_cycles(self.whole["memory"], N1) / TURNS, 6, delta=0.2)

    def test_a_sample_gives_each_loop_its_share(self):
        parts = sum(trace_cycles(stage, N1) for stage in self.stages["two loops"].values())
        self.assertAlmostEqual(trace_cycles(self.whole["two loops"], N1) / parts, 1, delta=0.02)

    def test_without_the_front_end_it_is_llvm_mca(self):
        codes = [word for word in self.whole["random"].windows[0].split() if word != "!"] * 4
        lines = assembly(set(codes), AARCH64)
        for core in CORES.values():
            command = ["llvm-mca-19", f"-mtriple={AARCH64}", f"-mcpu={core.llvm_name}"]
            text = "\n".join(lines[code] for code in codes)
            report = subprocess.check_output([*command, "-iterations=1"], input=text, text=True)
            ours = estimate(Trace(len(codes), 0, (" ".join(codes),)), core._replace(width=99))
            self.assertEqual(ours.cycles, int(re.search(r"Total Cycles: +(\d+)", report)[1]))


class Scheduler(unittest.TestCase):
    def test_n1_decodes_four_a_cycle(self):
        apart = ["add x0, x9, 1", "add x1, x9, 1", "ldr x2, [x9]", "add v0.4s, v9.4s, v9.4s"]
        self.assertAlmostEqual(cycles_a_turn([*apart, "add v1.4s, v9.4s, v9.4s"]), 1.25, delta=0.02)

    def test_a_miss_costs_its_penalty_after_the_branch_resolves(self):
        self.assertAlmostEqual(cycles_a_turn(["!", "cbz x0, 0"]), 11, delta=0.1)
        self.assertAlmostEqual(cycles_a_turn(["ldr x0, [x1]", "!", "cbz x0, 0"]), 15, delta=0.1)

    def test_a_load_waits_only_for_its_own_store(self):
        self.assertLess(cycles_a_turn(["str x0, [x1]", "ldr x0, [x2]"]), 1.1)
        self.assertAlmostEqual(cycles_a_turn(["str x0, [x1]", "<1", "ldr x0, [x1]"]), 5, delta=0.1)

    def test_no_form_is_quicker_than_its_plain_relative(self):
        for special, plain in [
            (["sqrdmulh v0.8h, v1.8h, v2.h[1]"], ["sqrdmulh v0.8h, v1.8h, v2.8h"]),
            (["mul v0.4s, v1.4s, v2.s[1]"], ["mul v0.4s, v1.4s, v2.4s"]),
            (["ucvtf v0.4s, v1.4s, 8"], ["ucvtf v0.4s, v1.4s"]),
            (["stp q0, q1, [x0]"], ["str q0, [x0]"] * 2),
            (["ldp q0, q1, [x0]"], ["ldr q0, [x0]"] * 2),
            (["st1 {v0.4s, v1.4s, v2.4s, v3.4s}, [x0]"], ["str q0, [x0]"] * 4),
            (["st3 {v0.16b, v1.16b, v2.16b}, [x0]"], ["str q0, [x0]"] * 3),
        ]:
            for core in CORES:
                with self.subTest(special=special, core=core):
                    least = 0.98 * cycles_a_turn(plain, core)
                    self.assertGreaterEqual(cycles_a_turn(special, core), least)


if __name__ == "__main__":
    unittest.main()
