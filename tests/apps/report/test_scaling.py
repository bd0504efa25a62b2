"""Scaling in yoke report, on small results whose analysis is worked out by hand."""

import csv
import json
import re
import unittest

from support import YOKE, YokeTest, strict_json
from test_model import NODE, case, side, sweep
from test_report import has_matplotlib, line


def timed(matrix, rows, ranks, seconds, g=1.0, mpi=0.0, **more):
    record = json.loads(line(matrix, g, "explicit", seconds, rows=rows, ranks=ranks, **more))
    record["gpu"]["rows"] = int(g * rows)
    record["seconds"]["mpi"] = mpi
    return json.dumps(record) + "\n"


def split_with_halo(exchange="halo"):
    record = json.loads(case(0.5, 7.5))
    record["gpu"] = record["cpu"] = side(0.5) | {"sent": 1}
    record["options"]["exchange"] = exchange
    return json.dumps(record) + "\n"


RUNS = {
    "r4": [timed("gen:poisson2d,n=10", 100, 4, 4, mpi=1, imbalance=1.5), timed("gen:poisson2d,n=21", 441, 4, 14.7)],
    "r1": [timed("gen:poisson2d,n=10", 100, 1, 10), timed("gen:poisson2d,n=30", 900, 1, 90)],
    "r2": [timed("gen:poisson2d,n=10", 100, 2, 5), timed("gen:poisson3d,n=6", 216, 2, 9)],
}


class Scaling(YokeTest):
    def report(self, runs, *options, figures=False):
        for name, lines in runs.items():
            (self.folder / name).mkdir(exist_ok=True)
            (self.folder / name / "results.jsonl").write_text("".join(lines))
            (self.folder / name / "profile.json").write_text(json.dumps(NODE))
        self.yoke("report", *runs, "--output", "all", *options, *([] if figures else ["--no-figures"]))
        return strict_json((self.folder / "all/summary.json").read_text(encoding="utf-8"))["machines"]

    def points(self, runs, kind, *keys):
        found = [point for machine in self.report(runs) for point in machine["scaling"] if point["kind"] == kind]
        return sorted(tuple(round(point[key], 6) for key in ("ranks", *keys)) for point in found)

    def text(self):
        return " ".join((self.folder / "all/report.txt").read_text(encoding="utf-8").split())

    def test_strong_scaling_is_against_the_fewest_ranks(self):
        self.assertEqual(self.points(RUNS, "strong", "speedup", "efficiency"), [(1, 1, 1), (2, 2, 1), (4, 2.5, 0.625)])
        self.assertIn("r4 4 - 40.0 ms 2.50× 62.5% 1.50× 25.0%", self.text())
        with (self.folder / "all/tables/scaling.csv").open(newline="", encoding="utf-8") as file:
            self.assertEqual({row["baseline"] for row in csv.DictReader(file)}, {"r1"})

    def test_only_a_run_on_ranks_is_told_of_mpi(self):
        self.report({"r1": RUNS["r1"]})
        self.assertNotRegex((self.folder / "all/report.html").read_text(encoding="utf-8"), r"mpirun|\bMPI<")
        (machine,) = self.report({"r4": RUNS["r4"][:1]})
        self.assertIn(f"mpirun -n 4 {YOKE} solve gen:poisson2d,n=10", self.text())
        self.assertIn("the rest includes the time in MPI", self.text())
        page = (self.folder / "all/report.html").read_text(encoding="utf-8")
        self.assertRegex(re.sub(r"(\s|<[^>]*>)+", " ", page), r"Rest In MPI .* 4\.00 s 1\.00 s ")
        self.assertEqual(machine["cases"][0]["breakdown"]["rest"], 4)

    def test_weak_scaling_pairs_one_generator_at_nearly_equal_rows_a_rank(self):
        # 441 rows in 14.7 s are 3 times as many a second as 100 in 10.
        self.assertEqual(self.points(RUNS, "weak", "rows", "efficiency"), [(1, 100, 1), (4, 441, 0.75)])

    def test_weak_scaling_pairs_files_that_differ_in_their_digits(self):
        runs = {"a": [timed("m1.mtx", 100, 1, 1)], "b": [timed("m20.mtx", 200, 2, 2), timed("other.mtx", 200, 2, 1)]}
        self.assertEqual(self.points(runs, "weak", "efficiency"), [(1, 1), (2, 0.5)])

    def test_the_cpu_alone_is_held_to_its_cores(self):
        runs = {
            "a": [case(0, 4, threads=16)],
            "b": [json.dumps(json.loads(case(0, 5, threads=4)) | {"ranks": 4}) + "\n"],
        }
        self.assertEqual(self.points(runs, "strong", "speedup", "efficiency"), [(1, 1, 1), (4, 0.8, 0.8)])

    def test_no_series_joins_other_splits_or_holds_emulated_times(self):
        self.assertEqual(self.points({"a": [timed("m", 100, 1, 2)], "b": [timed("m", 100, 2, 1, 0.5)]}, "strong"), [])
        for g, expected in ((0.0, [(1,), (2,)]), (0.5, [])):
            runs = {name: [timed("m", 100, ranks, 1, g, device="emulated")] for name, ranks in (("a", 1), ("b", 2))}
            self.assertEqual(self.points(runs, "strong"), expected)

    def predicted(self, kind, *options):
        (machine,) = self.report({"a": [case(0, 12), split_with_halo(), case(1, 2)]}, *options)
        return {point["nodes"]: point for point in machine["predicted_scaling"] if point["kind"] == kind}

    def test_predicts_up_to_1024_nodes_and_says_so(self):
        strong = self.predicted("strong", "--network-latency", "1000")
        self.assertEqual(list(strong), [2**power for power in range(11)])
        self.assertEqual((strong[1]["predicted"]["network"], strong[1]["speedup"]), (0, 1))
        # Two reductions of two steps, at 1 ms each. The stepped GPU reads 450 × 0.82 / 0.75 GB/s, beside the CPU's 75.
        self.assertAlmostEqual(strong[4]["predicted"]["network"], 4e-3, delta=1e-5)
        self.assertAlmostEqual(strong[4]["predicted"]["total"], 225 / (492 + 75) + 4e-3, delta=5e-3)
        weak = self.predicted("weak", "--network-latency", "1000")
        self.assertAlmostEqual(weak[1024]["predicted"]["total"], 900 / (492 + 75) + 20e-3, delta=0.02)
        self.assertIn("Predicted for up to 1,024 nodes", self.text())

    def test_predicts_only_from_one_rank_that_sent_halos(self):
        across = [json.dumps(json.loads(each) | {"ranks": 2}) + "\n" for each in (case(0, 12), split_with_halo())]
        for lines in (sweep(), [split_with_halo("whole")], across):
            self.assertEqual(self.report({"a": lines})[0]["predicted_scaling"], [])
        self.assertEqual(self.report({"a": across})[0]["model"], [])

    @unittest.skipUnless(has_matplotlib(), "no Python here has matplotlib")
    def test_draws_both(self):
        self.report({"a": [timed("m", 100, 1, 2), split_with_halo()], "b": [timed("m", 100, 2, 1)]}, figures=True)
        for name in ("scaling", "predicted-scaling"):
            self.assertEqual((self.folder / f"all/figures/{name}.png").read_bytes()[:4], b"\x89PNG")

    def test_refuses_bad_ranks_and_networks(self):
        self.report({"a": [timed("m", 100, 1, 1)]})
        self.refused("report", "a", "--network-bandwidth", "0", saying="--network-bandwidth is '0'")
        for second, saying in ((2, "another run"), (0, "ranks is less than 1")):
            (self.folder / "a/results.jsonl").write_text(timed("m", 100, 1, 1) + timed("m", 100, second, 1))
            self.refused("report", "a", saying="results.jsonl:2: .*" + saying)


if __name__ == "__main__":
    unittest.main()
