"""yoke predict: beside a measurement, on a made-up node, and under overrides."""

import json
import unittest

from support import REPOSITORY, YokeTest, tridiagonal

GRID = "gen:poisson3d,n=60"


def profile(experiments):
    record = {"version": 1, "host": "node1", "yoke_version": "0.1.0", "made": "2000-01-01T00:00:00Z", "seconds": 9}
    record["hardware"] = {"cpu_model": "a CPU", "cores": 1, "threads": 1, "gpu_name": "a GPU"}
    measured = {name: {"status": "measured", "points": [point]} for name, point in experiments.items()}
    return json.dumps(record | {"warnings": [], "capabilities": None, "experiments": measured})


class Predict(YokeTest):
    def predict(self, machine, *options, matrix=GRID):
        return self.record("predict", matrix, "--machine", machine, *options)

    def test_meets_what_an_h100_took(self):
        # An H100 took 21.5 microseconds an iteration, in 73% of 104 MB.
        found = self.predict("h100", matrix="gen:like-ecology2")
        self.assertEqual((found["gpu_fraction"], found["machine"]["source"]), (1, "measured"))
        self.assertAlmostEqual(found["seconds_per_iteration"] / 21.5e-6, 1, delta=found["model_error"]["median"])
        self.assertAlmostEqual(found["gpu_bytes_needed"] / (0.73 * 104e6), 1, delta=0.05)

    def test_the_shipped_results_are_those_of_the_manual(self):
        manual = "".join((REPOSITORY / "doc" / page).read_text() for page in ("performance.md", "study.md", "auto.md"))
        for table in json.loads((REPOSITORY / "config/measured/h100.json").read_text())["tables"]:
            for name, *figures in table["rows"]:
                lines = [line for line in manual.splitlines() if line.startswith((f"| {name} ", f"| {name},"))]
                self.assertLessEqual(set(figures), set(" ".join(lines).split()), name)

    def test_published_figures_are_labelled(self):
        for name in ("gh200", "GB10", "mi300a"):
            text = self.yoke("predict", "gen:poisson2d,n=9", "--machine", name).stdout
            self.assertIn("published figures, not measured", text)
            self.assertIn("model error", text)
            self.assertEqual("not run on AMD" in text, name == "mi300a")

    def test_a_matrix_beyond_the_gpus_memory_is_split(self):
        whole = self.predict("h100")
        half = self.predict("h100", "--gpu-memory", whole["gpu_bytes_needed"] // 2, "--link-bandwidth", 1)
        self.assertEqual((whole["gpu_fraction"], whole["memory"]), (1, "explicit"))
        self.assertAlmostEqual(half["gpu_fraction"], 0.5, delta=1e-3)
        self.assertEqual((half["memory"], half["streaming"], half["alone"]["gpu"]), ("mapped", False, None))
        self.assertEqual(half["machine"]["overridden"], ["--link-bandwidth", "--gpu-memory"])

    def test_a_split_gains_nothing_from_one_memory(self):
        alike = ("--gpu-bandwidth", 5, "--cpu-bandwidth", 5)
        self.assertTrue(0 < self.predict("gh200", *alike)["gpu_fraction"] < 1)
        self.assertIn(self.predict("gb10", *alike)["gpu_fraction"], (0, 1))

    def test_scaling_pays_for_two_reductions_and_for_the_planes_between_nodes(self):
        self.assertNotIn("scaling", self.predict("h100"))
        self.assertIn("not checked on a network", self.yoke("predict", GRID, "--machine", "h100", "--scaling").stdout)

        def on_64_nodes(kind, bandwidth):
            scaling = self.predict("h100", "--network-latency", 1, "--network-bandwidth", bandwidth)["scaling"]
            self.assertEqual([point["nodes"] for point in scaling[kind]], [2**k for k in range(11)])
            return scaling[kind][6]["terms"]["network"]

        self.assertAlmostEqual(on_64_nodes("weak", 1e6), 2 * 6e-6)
        # Two planes of about 60 x 60 points cross at 1 MB/s. With 64 times the rows they are 16 times as large.
        strong = on_64_nodes("strong", 0.001)
        self.assertAlmostEqual(strong / (2 * 8 * 3600 / 1e6), 1, delta=0.3)
        self.assertAlmostEqual(on_64_nodes("weak", 0.001) / strong, 16, delta=2)

    def test_takes_the_rates_of_a_profile(self):
        rates = {"bandwidth.cpu": 1, "bandwidth.gpu": 100, "transfer.pinned.to_gpu": 7, "transfer.pinned.to_host": 9}
        experiments = {name: {"bytes": rate * 10**9, "seconds": 1} for name, rate in rates.items()}
        (self.folder / "profile.json").write_text(profile(experiments))
        self.refused("predict", GRID, "--machine", ".", saying="profile.json: .*lacks the rates of a GPU")
        for name in ("launch", "launch_and_wait", "copy_to_host", "flag_round_trip"):
            experiments["latency." + name] = {"seconds": 1e-6}
        (self.folder / "profile.json").write_text(profile(experiments))
        machine = self.predict("profile.json")["machine"]
        self.assertEqual([machine[f"{part}_bytes_per_second"] for part in ("cpu", "gpu", "link")], [1e9, 100e9, 7e9])

    def test_refuses_what_it_cannot_predict(self):
        self.refused("predict", GRID, saying="--machine")
        self.refused("predict", GRID, "--machine", "gh300", saying="(?s)gh300.*gh200")
        self.refused("predict", GRID, "--machine", "gh200", "--gpu-bandwidth", "0", saying="--gpu-bandwidth is '0'")
        lopsided = self.write_matrix({(1, 1): 2, (1, 2): 1, (2, 2): 2})
        self.refused("predict", lopsided, "--machine", "gh200", saying="(?s)a.mtx: .*one triangle.*--mirror")

    def test_takes_one_triangle_or_identity_rows_as_solve_does(self):
        whole = tridiagonal(50, 2)
        expected = self.predict("h100", matrix=self.write_matrix(whole))
        self.write_matrix({(i, j): value for (i, j), value in whole.items() if i >= j})
        self.assertEqual(self.predict("h100", "--mirror", matrix="a.mtx"), expected)
        del whole[1, 2]
        self.assertIn("identity rows", self.yoke("predict", self.write_matrix(whole), "--machine", "h100").stderr)


if __name__ == "__main__":
    unittest.main()
