"""The cost model in yoke report, on a made-up node and matrix so large that only the bandwidths count."""

import json
import unittest

from support import YokeTest, strict_json
from test_profiles import PROFILE, measured
from test_report import has_matplotlib, line

GB = 10**9


def reading(gigabytes_per_second):
    return measured({"bytes": round(gigabytes_per_second * GB), "seconds": 1})


# The kernels reach 0.75 of the CPU's bandwidth, which is 100 GB/s, and 0.75 of the GPU's, which is 900 GB/s, or 840 in
# a split. The matrix has 900 GB.
NODE = PROFILE | {
    "experiments": {
        "bandwidth.cpu": reading(100 / 0.75),
        "bandwidth.gpu": reading(1200),
        "transfer.pinned.to_gpu": reading(10),
        "transfer.pinned.to_host": reading(10),
        **{
            "latency." + name: measured({"seconds": 1e-6})
            for name in ("launch", "launch_and_wait", "copy_to_host", "flag_round_trip")
        },
    }
}


def side(share, streamed=0):
    size = round(900 * GB * share)
    counts = {"rows": round(100 * share), "nonzeros": round(1000 * share), "sent": 0, "format": "sliced"}
    return counts | {"bytes": size - streamed, "bytes_per_iteration": size, "streamed_bytes": streamed}


def case(g, iteration, asked=None, memory="explicit", threads=8, streamed=0, device="cuda", **settings):
    """A pass of 100 iterations, each of `iteration` seconds."""
    return line(
        "a.mtx",
        g,
        memory,
        100 * iteration,
        device=device,
        settings={"gpu_fraction": asked or str(g), "memory": memory, **settings},
        gpu=side(g, streamed),
        cpu=side(1 - g),
        options={"driver": "persistent", "exchange": "halo", "threads": threads},
    )


def sweep(**more):
    """Alone, the CPU reads 75 GB/s and the GPU 450."""
    return [case(g, seconds, **more) for g, seconds in ((0, 12), (0.5, 7.5), (0.9, 2), (1, 2))]


def caps():
    return [
        case(1, 1, "auto", gpu_memory="1000GB"),
        case(0.5, 5, "auto", gpu_memory="450GB"),
        case(1, 50, streamed=450 * GB, gpu_memory="450GB"),
    ]


class Model(YokeTest):
    def report(self, lines, *options, profile=NODE, figures=False):
        (self.folder / "results.jsonl").write_text("".join(lines))
        (self.folder / "profile.json").write_text(json.dumps(profile))
        self.yoke("report", ".", *options, *([] if figures else ["--no-figures"]))
        return strict_json((self.folder / "summary.json").read_text(encoding="utf-8"))["machines"][0]

    def text(self):
        return " ".join((self.folder / "report.txt").read_text(encoding="utf-8").split())

    def assert_near(self, found, expected, delta=1e-3):
        self.assert_close(found, expected, delta)

    def test_errors_from_the_profile_and_refined_by_each_processor_alone(self):
        machine = self.report(sweep())
        self.assert_near([each["predicted"]["total"] for each in machine["model"]], [9, 4.5, 810 / 840, 1])
        self.assert_near([each["error"] for each in machine["model"]], [-0.25, -0.4, 405 / 840 - 1, -0.5])
        # 450 GB at 75 GB/s, and 810 GB at 420 GB/s.
        self.assert_near([each["refined"]["total"] for each in machine["model"] if each["refined"]], [6, 27 / 14])
        (error,) = machine["model_errors"]
        self.assertEqual((error["cases"], error["refined_cases"]), (4, 2))
        self.assert_near([error["median_error"], error["refined_median_error"]], [0.45, (0.2 + 1 / 28) / 2])

    def test_what_if_shares_by_the_refined_rates(self):
        (what_if,) = self.report(sweep(), "--cpu-bandwidth", 560 / 0.75)["what_if"]
        # 420 GB/s beside 75 here, and beside three quarters of 560 there.
        self.assert_near(list(what_if["predicted_here"].values()), [420 / 495, False, 900 / 495], delta=0.01)
        self.assert_near(list(what_if["predicted_there"].values()), [0.5, False, 900 / 840], delta=0.01)
        self.assertIn("What if: predicted for another node", self.text())
        self.assertIn("450 GB/s each way with the same latency, and a CPU that reads 746.7 GB/s", self.text())

    def test_what_if_a_round_trip_took_longer_than_a_split_saves(self):
        (what_if,) = self.report(sweep(), "--cpu-bandwidth", "600", "--link-latency", "1e6")["what_if"]
        self.assert_near(list(what_if["predicted_there"].values()), [1, False, 2])

    def test_what_if_streams_only_over_a_link_that_is_worth_it(self):
        for link, streams in (("0.1", False), ("450", True)):
            machine = self.report(caps(), "--link-bandwidth", link, "--cpu-bandwidth", "100")
            (what_if,) = machine["what_if"]
            self.assertEqual(what_if["predicted_there"]["streams"], streams)
            self.assertEqual(what_if["predicted_there"]["gpu_share"] > 0.501, streams)

    def test_nothing_is_predicted_from_emulated_times_or_another_profile(self):
        for lines, profile in ((sweep(device="emulated"), NODE), (sweep(threads=4), NODE), (sweep(), PROFILE)):
            machine = self.report(lines, profile=profile)
            self.assertEqual(machine["model"] + machine["model_errors"] + machine["what_if"], [])
            self.assertIn("A prediction from these results needs", self.text())

    def test_auto_is_held_against_the_best_fixed_split_of_any_mode(self):
        lines = [case(1, 2.1, "auto"), case(0.9, 1.7, "auto", "mapped"), case(1, 2), case(0.9, 1.75, memory="mapped")]
        choices = self.report(lines)["auto"]
        self.assert_near([choice["ratio_to_best"] for choice in choices], [1.2, 1.7 / 1.75])
        self.assertEqual([choice["same_split"] for choice in choices], [False, True])
        self.assertIn("g = 1, explicit g = 0.9, mapped slower 210 s 175 s +20.0%", self.text())

    def test_each_cap_has_its_limit(self):
        capped = self.report(caps())["gpu_memory"]
        self.assert_near([each["cap_share"] for each in capped], [1, 0.5, 0.5])
        self.assert_near([each["limit_seconds_per_iteration"] for each in capped], [0.75, 3.375, 3.375])
        self.assertIsNone(self.report(caps(), profile=PROFILE)["gpu_memory"][0]["limit_seconds_per_iteration"])

    @unittest.skipUnless(has_matplotlib(), "no Python here has matplotlib")
    def test_draws_the_caps_and_the_fit(self):
        self.report(caps(), figures=True)
        for name in ("gpu-memory", "model"):
            self.assertEqual((self.folder / f"figures/{name}.png").read_bytes()[:4], b"\x89PNG")

    def test_refuses_what_is_no_rate_or_no_count(self):
        self.report(sweep())
        for option in ("--link-bandwidth", "--link-latency", "--cpu-bandwidth"):
            for value in ("0", "450GB/s", "nan", "450e9"):
                self.refused("report", ".", option, value, saying=option + " is .*not a number")
        (self.folder / "results.jsonl").write_text(case(1, 1, streamed=-1))
        self.refused("report", ".", saying="results.jsonl:1: .*streamed_bytes is negative")


if __name__ == "__main__":
    unittest.main()
