"""yoke report ranks only like work, by the time to solution, and its commands run as printed."""

import json
import re
import subprocess
import unittest

from support import ENVIRONMENT, YokeTest, strict_json, tridiagonal
from test_model import NODE, case
from test_report import HOSTILE, has_matplotlib, line


def solved(preconditioner, setup, solve, iterations=100, g=1.0, matrix="a.mtx", rtol="1e-08", **more):
    """A deck's pass that converged."""
    settings = {"preconditioner": preconditioner, "gpu_fraction": f"{g:g}", "rtol": rtol}
    record = json.loads(line(matrix, g, "explicit", solve, settings=settings, status="converged", **more))
    record |= {"iterations": iterations, "seconds": {"setup": setup, "solve": solve}}
    return json.dumps(record) + "\n"


class ComparingTest(YokeTest):
    def report(self, runs, *options, figures=False):
        for name, lines in runs.items():
            (self.folder / name).mkdir(exist_ok=True)
            (self.folder / name / "results.jsonl").write_text("".join(lines))
        run = self.yoke("report", *runs, "--output", "all", *options, *([] if figures else ["--no-figures"]))
        self.text = " ".join(run.stdout.split())
        return strict_json((self.folder / "all/summary.json").read_text(encoding="utf-8"))


class LikeWork(ComparingTest):
    def gather(self, *variants):
        lines = [json.dumps(self.record("solve", "gen:poisson2d,n=8", *each.split())) + "\n" for each in variants]
        return self.report({"r": lines})

    def test_gathered_records_of_other_stopping_rules_are_ranked_apart(self):
        summary = self.gather("--fixed-iterations 2", "--fixed-iterations 9", "--rtol 1e-3", "--rtol 1e-9")
        self.assertEqual([each["slowdown"] for each in summary["machines"][0]["cases"]], [1] * 4)
        (note,) = summary["kept_apart"]
        self.assertRegex(note["reason"], "4 different jobs.* fixed_iterations and rtol")
        self.assertNotIn("as fast as", self.text)

    def test_gathered_records_of_other_vectors_are_ranked_apart(self):
        twos = self.write_vector([2.0] * 64)
        summary = self.gather("", f"--rhs {twos}", f"--x0 {twos}", f"--rhs {twos}")
        self.assertEqual(sorted(each["passes"] for each in summary["machines"][0]["cases"]), [1, 1, 2])
        self.assertRegex(summary["kept_apart"][0]["reason"], "3 different jobs.* rhs and x0")

    def test_gathered_records_of_other_methods_are_not_passes_of_one_case(self):
        summary = self.gather("--reorder none", "--reorder rcm", "--reorder rcm")
        cases = summary["machines"][0]["cases"]
        self.assertEqual(
            [(each["variant"], each["passes"]) for each in cases], [("reorder=none", 1), ("reorder=rcm", 2)]
        )

    def test_a_set_number_of_iterations_does_not_rank_preconditioners(self):
        for status in ("fixed_iterations", "max_iterations"):
            times = {"none": 1, "jacobi": 2}
            lines = [
                line("a", 1, "explicit", t, status=status, settings={"preconditioner": m}) for m, t in times.items()
            ]
            labels = [best["label"] for best in self.report({"r": lines})["machines"][0]["best"]]
            self.assertEqual(labels, ["a (preconditioner=none)", "a (preconditioner=jacobi)"])
            self.assertIn("to compare them, solve to rtol", self.text)

    def test_folders_stand_side_by_side_only_for_the_same_job(self):
        own = [solved("amg", 1, 2, matrix_checksum="1")]
        unlike = {
            "rtol is 1e-08 and 0.001": solved("amg", 1, 1, rtol="0.001"),
            "rows is 100 and 50": solved("amg", 1, 1, rows=50),
            "matrix has other contents": solved("amg", 1, 1, matrix_checksum="2"),
            "solves is 1 and 9": solved("amg", 1, 1, solves=9),
            "that has no such matrix": solved("amg", 1, 1, matrix="b.mtx"),
        }
        for reason, other in unlike.items():
            with self.subTest(reason):
                notes = self.report({"x": own, "y": [other]})["kept_apart"]
                self.assertEqual(notes[0], {"subject": "a on x", "reason": f"Not compared with y: {reason}."})
                self.assertNotIn("Side by side", self.text)
        for setup, verdict in ((0.5, "a y 3.00 s"), (2, "a tie: x, y 3.00 s")):
            renamed = solved("jacobi", setup, 1, matrix="copy.mtx", matrix_checksum="1")
            self.assertEqual(self.report({"x": own, "y": [renamed]})["kept_apart"], [])
            self.assertIn(verdict, self.text)

    def test_the_rule_and_the_system_count_in_full(self):
        summary = self.gather("", "--atol 1e-3", "--norm scaled", "--mirror")
        self.assertRegex(summary["kept_apart"][0]["reason"], "4 different jobs.* atol, mirror and norm")
        self.assertRegex(self.text, r"solve gen:poisson2d,n=8 [^:]*--norm scaled")

    def test_a_solve_without_iterations_has_no_time(self):
        (machine,) = self.report({"r": [solved("jacobi", 1, 1e-6, iterations=0)]})["machines"]
        self.assertIsNone(machine["best"][0]["recommended"])
        self.assertIn("no_iterations", self.text)

    def test_the_solvers_doubts_are_passed_on(self):
        lines = [solved("none", 1, 1, warning="x may be off."), solved("jacobi", 1, 2, warning=None)]
        cases = self.report({"r": lines})["machines"][0]["cases"]
        self.assertEqual([each["warning"] for each in cases], ["x may be off.", None])
        self.assertIn("a: the solver warned in 1 of 2 cases", self.text)
        self.assertIn("preconditioner=jacobi): 3.00 s to the answer", self.text)
        self.assertIn("x in doubt", self.text)
        self.assertNotRegex(self.text, "ties with|as fast as")
        self.report({"r": lines[:1]})
        self.assertIn("But the solver warns: x may be off.", self.text)

    def test_the_shipped_results_stand_apart_and_only_beside_an_emulated_gpu(self):
        for device in ("emulated", "cuda"):
            summary = self.report({"r": [solved("amg", 1, 1, g=0.0, device=device)]})
            page = (self.folder / "all/report.html").read_text()
            self.assertEqual("not from your run" in page and "NVIDIA H100" in page, device == "emulated")
            self.assertNotIn("H100", json.dumps(summary))

    def test_the_cpu_alone_has_no_memory_mode_and_one_time(self):
        self.report({"r": [line("a", 0, mode, t) for mode, t in (("explicit", 1.01), ("managed", 1), ("mapped", 3))]})
        self.assertNotRegex(self.text, "explicit|managed|mapped")
        self.assertEqual(re.findall(r"[\d.]+ s\b", self.text), ["1.01 s"] * 2)


class TimeToSolution(ComparingTest):
    def test_the_set_up_counts_once_for_all_solves(self):
        # Multigrid's set-up takes 15 s more, and each solve 6 s less.
        run = {"r": [solved("jacobi", 1, 8, 800), solved("amg", 16, 2, 20), solved("amg", 40, 9, 20, g=0.0)]}
        for solves, totals in ((2, [17, 20, 58]), (3, [22, 25, 67])):
            rows = self.report(run, "--solves", solves)["machines"][0]["time_to_solution"]
            self.assertEqual([row["total_seconds"]["median"] for row in rows], totals)
            self.assertEqual(rows[0]["preconditioner"], "jacobi" if solves == 2 else "amg")
            self.assertEqual({row["pays_from_solves"] for row in rows}, {3, None})
        self.assertIn(
            "22.0 s for 3 solves, with 16.0 s of set-up and 2.00 s for each solve of 20 iterations", self.text
        )
        self.assertIn("never", self.text)
        self.report(run)
        self.assertIn("preconditioner=jacobi): 9.00 s to the answer", self.text)
        self.assertIn("From 3 solves on, a dearer set-up pays (g = 1, preconditioner=amg)", self.text)
        self.refused("report", "r", "--solves", "0", saying="--solves is '0'")

    def test_says_that_a_case_which_was_cut_off_might_have_won(self):
        cut = json.loads(solved("jacobi", 1, 5)) | {"status": "stopped", "cut_off": True}
        self.report({"r": [solved("amg", 16, 2), json.dumps(cut) + "\n"]})
        self.assertRegex(self.text, "18.0 s to the answer.* 1 case was cut off before the answer")
        self.assertNotIn("±", self.text)

    def test_each_side_is_held_against_its_limit_and_a_split_is_laid_out(self):
        record = json.loads(case(0.5, 8))
        record["options"]["exchange"] = "whole"
        record["seconds"] |= {"cpu": 500, "gpu": 100, "copy_to_gpu": 50, "copy_to_host": 150}
        (self.folder / "r").mkdir()
        (self.folder / "r/profile.json").write_text(json.dumps(NODE))
        (machine,) = self.report({"r": [json.dumps(record) + "\n"]})["machines"]
        # Each side moves 450 GB in an iteration.
        self.assert_close([side["bytes_per_second"]["median"] for side in machine["roofline"]], [90e9, 450e9], 1)
        self.assert_close([side["limit_bytes_per_second"] for side in machine["roofline"]], [100e9 / 0.75, 1200e9], 1)
        bars = {bar["lane"]: (bar["start"], bar["busy_seconds"]["median"]) for bar in machine["timeline"]}
        self.assertEqual(bars, {"copy_to_gpu": (0, 0.5), "copy_to_host": (0.5, 1.5), "gpu": (0.5, 1), "cpu": (2, 5)})

    @unittest.skipUnless(has_matplotlib(), "needs matplotlib")
    def test_draws_a_solve_under_any_name(self):
        record = json.loads(case(0.5, 8)) | {"status": "converged", "name": HOSTILE}
        record["seconds"] |= {"setup": 3, "cpu": 500, "gpu": 100}
        record["residual_history"] = [0.8**k for k in range(101)]
        curve = self.report({"r": [json.dumps(record) + "\n"]}, figures=True)["machines"][0]["convergence"]
        self.assertEqual([(p["iteration"], p["seconds"]) for p in (curve[0], curve[-1])], [(0, 3), (100, 803)])
        for name in ("time-to-solution", "convergence", "roofline", "timeline"):
            self.assertEqual((self.folder / f"all/figures/{name}.png").read_bytes()[:4], b"\x89PNG")


class Command(YokeTest):
    def test_runs_as_printed_from_any_folder(self):
        (self.folder / "decks").mkdir()
        name = "-it's $(a) `b`\n;.mtx"
        rod = tridiagonal(30, 2) | {(1, 1): 1, (30, 30): 1}
        self.write_matrix({(i, j): value for (i, j), value in rod.items() if i <= j}, "decks/" + name)
        self.write_vector([2] * 30, "decks/null vector.mtx")
        self.write_vector(range(30), "decks/b b.mtx")
        deck = {"version": 1, "matrices": [{"matrix": name, "rhs": "b b.mtx", "solves": 5}], "solves": 2}
        deck["matrices"][0] |= {"mirror": True, "null_space": "null vector.mtx"}
        deck["solver"] = {"atol": 1e-9, "norm": "scaled"}
        deck["solver"] |= {"rtol": 1e-3, "preconditioner": "jacobi", "gpu_fraction": 0, "threads": 1}
        (self.folder / "decks/deck.yaml").write_text(json.dumps(deck))
        printed = self.yoke("run", "decks/deck.yaml", "--output", "out", "--no-figures").stdout
        self.assertIn("for 5 solves", " ".join(printed.split()))
        (command,) = re.findall(r"(?m)^    (\S+ solve .*)", printed)
        again = subprocess.run(["bash", "-c", command + " --json"], cwd="/", env=ENVIRONMENT, capture_output=True)
        first = strict_json((self.folder / "out/results.jsonl").read_text().splitlines()[0])
        self.assertEqual(strict_json(again.stdout)["true_relative_residual"], first["true_relative_residual"])
        self.assertEqual(strict_json(again.stdout)["options"], first["options"])
        (command,) = re.findall(r"(?m)^    (\S+ predict .*)", (self.folder / "out/report.txt").read_text())
        subprocess.run(["bash", "-c", command], cwd="/", env=ENVIRONMENT, capture_output=True, check=True)


if __name__ == "__main__":
    unittest.main()
