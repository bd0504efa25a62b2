"""yoke under mpirun, against yoke as one process and against answers known in advance."""

import gzip
import json
import os
import random
import subprocess
import unittest
from pathlib import Path

from support import ENVIRONMENT, REPOSITORY, YOKE, YokeTest, product, strict_json, tridiagonal

MPIEXEC = os.environ.get("YOKE_MPIEXEC", "mpiexec")
MATRICES = Path(os.environ.get("YOKE_SHARED_DIR", REPOSITORY / "../shared")).resolve() / "matrices"
# Open MPI on this node alone, also as root in a container with fewer cores than ranks.
ON_THIS_NODE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def shuffled(entries):
    """The same matrix with its rows and columns in no order."""
    rows = max(entries)[0]
    new = random.Random(1).sample(range(1, rows + 1), rows)
    return {(new[i - 1], new[j - 1]): value for (i, j), value in entries.items()}


def rods(lengths):
    """A component tridiag(-1, 4, -1) of each length."""
    entries = {}
    first = 0
    for length in lengths:
        entries.update({(first + i, first + j): value for (i, j), value in tridiagonal(length, 4).items()})
        first += length
    return entries


class RanksTest(YokeTest):
    def launch(self, ranks, *arguments, code=0, program=YOKE):
        environment = {**ON_THIS_NODE, **ENVIRONMENT, "OMP_NUM_THREADS": "1", "YOKE_PROFILE_DIR": str(self.folder)}
        command = [MPIEXEC, "-n", str(ranks), program, *map(str, arguments)]
        run = subprocess.run(
            command, cwd=self.folder, env=environment, input="", capture_output=True, text=True, timeout=120
        )
        self.assertEqual(run.returncode, code, f"{command}\n{run.stdout}\n{run.stderr}")
        return run

    def solve(self, ranks, *arguments, code=0):
        record = strict_json(self.launch(ranks, "solve", *arguments, "--json", code=code).stdout)
        self.assertEqual(record["ranks"], ranks)
        return record

    def recover(self, ranks, entries, *options):
        x = [float(k % 7 - 3) for k in range(max(entries)[0])]
        files = ["--rhs", self.write_vector(product(entries, x)), "--x0", self.write_vector([1.0] * len(x), "x0.mtx")]
        record = self.solve(ranks, self.write_matrix(entries), *files, "--output", "x.mtx", "--rtol", "1e-12", *options)
        self.assert_close(self.read_vector(), x, 1e-9)
        return record

    def write_deck(self, matrices, sweep):
        deck = {
            "version": 1,
            "matrices": matrices,
            "sweep": sweep,
            "solver": {"fixed_iterations": 10, "history": True, "threads": 1},
            "passes": {"warmup": 0, "measured": 1},
        }
        (self.folder / "deck.yaml").write_text(json.dumps(deck))

    def passes(self, folder):
        return [strict_json(line) for line in (self.folder / folder / "results.jsonl").read_text().splitlines()]


class Histories(RanksTest):
    def compare(self, matrices, sweep, counts):
        self.write_deck(matrices, sweep)
        self.yoke("run", "deck.yaml", "--output", "alone", "--no-report")
        alone = self.passes("alone")
        for ranks in counts:
            self.launch(ranks, "run", "deck.yaml", "--output", ranks, "--no-report")
            together = self.passes(str(ranks))
            self.assertEqual(len(together), len(alone))
            for got, wanted in zip(together, alone):
                with self.subTest(ranks=ranks, matrix=got["matrix"], settings=got["settings"]):
                    self.assertEqual(got["ranks"], ranks)
                    self.assertTrue(1 <= got["imbalance"] <= ranks + 1e-9)
                    self.assertEqual(got["seconds"]["mpi"] > 0, ranks > 1)
                    for key in ("matrix_checksum", "rows", "nonzeros", "iterations"):
                        self.assertEqual(got[key], wanted[key])
                    residuals = [
                        [*record["residual_history"], record["true_relative_residual"]] for record in (got, wanted)
                    ]
                    for ours, theirs in zip(*residuals):
                        self.assertAlmostEqual(ours / theirs, 1, delta=1e-6)
        return together

    def test_generated_matrices_and_their_files_in_each_mode(self):
        self.yoke("generate", "gen:like-thermal2,scale=0.002", "--output", "a.mtx")
        sweep = {"gpu_fraction": [0, 0.5, 1], "memory": ["auto", "explicit", "managed", "mapped"]}
        self.compare(["gen:poisson3d,n=9", "gen:like-hood,scale=0.005", "a.mtx"], sweep, [1, 2, 3, 4])

    def test_other_kernels_and_jacobi(self):
        sweep = {
            "gpu_fraction": [0.5, "auto"],
            "preset": ["paper", "tuned"],
            "kernels": ["fused", "kokkos-kernels"],
            "preconditioner": ["none", "jacobi"],
        }
        self.compare(["gen:like-hood,scale=0.005"], sweep, [3])

    def test_a_deck_moves_the_rows_for_the_cases_that_reorder(self):
        sweep = {"gpu_fraction": [0, 0.5, 1], "reorder": ["rcm", "none"]}
        for record in self.compare(["gen:like-hood,scale=0.02", "gen:like-audikw_1,scale=0.005"], sweep, [3]):
            share = record["border_entries"] / record["nonzeros"]
            self.assertEqual(share < 0.2, record["settings"]["reorder"] == "rcm", (share, record["settings"]))

    @unittest.skipUnless(MATRICES.is_dir(), f"there is no {MATRICES}")
    def test_real_matrices(self):
        (self.folder / "bcsstk14.mtx").write_bytes(gzip.decompress((MATRICES / "bcsstk14.mtx.gz").read_bytes()))
        names = ["nos3.mtx.gz", "1138_bus.mtx.gz", "s3rmt3m3.mtx.gz", "nos5.rb"]
        self.compare(["bcsstk14.mtx", *(str(MATRICES / name) for name in names)], {"gpu_fraction": [0, 0.5]}, [2, 3, 4])


class Answers(RanksTest):
    def test_more_ranks_than_rows(self):
        self.recover(4, tridiagonal(2, 4))

    def test_a_file_that_holds_b_and_one_in_parts(self):
        entries = tridiagonal(6, 4)
        x = [1, -2, 0, 3, 5, -1]
        lines = [f"{i} {j} {value}\n" for (i, j), value in entries.items()]
        load = [f"{value:e}\n" for value in product(entries, x)]
        banner = f"%%MatrixMarket matrix coordinate real general\n%%AMGX rhs\n6 6 {len(lines)}\n"
        (self.folder / "a.mtx").write_text("".join([banner, *lines, *load]))
        (self.folder / "A.00000").write_text("".join(["1 2 1 2\n", *lines[:5]]))
        (self.folder / "A.00001").write_text("".join(["3 6 3 6\n", *lines[5:]]))
        for matrix in ("a.mtx", "A.00000"):
            self.solve(3, matrix, "--rhs", "a.mtx", "--output", "x.mtx")
            self.assert_close(self.read_vector(), x, 1e-7)

    def test_a_rank_with_no_neighbours(self):
        # The diagonal rows are more than a third of the work, so the first rank has no others.
        entries = {(i, i): 2 + i % 3 for i in range(1, 101)}
        entries.update({(i + 100, j + 100): value for (i, j), value in tridiagonal(60, 4).items()})
        self.recover(3, entries, "--gpu-fraction", "0.5", "--preconditioner", "block-jacobi")

    def test_mirror_images_on_two_ranks_may_differ_by_rounding(self):
        self.recover(2, {**tridiagonal(20, 4), (20, 1): -1.0, (1, 20): -1.0 - 2**-50})

    def test_a_last_line_without_its_end_is_warned_of_once_for_each_file(self):
        for name in (self.write_matrix(tridiagonal(20, 4)), self.write_vector([1.5] * 20)):
            (self.folder / name).write_text((self.folder / name).read_text().rstrip())
        (self.folder / "a.gz").write_bytes(gzip.compress((self.folder / "a.mtx").read_bytes()))
        for matrix in ("a.mtx", "a.gz"):
            warnings = self.launch(2, "solve", matrix, "--rhs", "b.mtx").stderr
            self.assertEqual([warnings.count(f"{name}: the last line has no") for name in (matrix, "b.mtx")], [1, 1])

    def test_the_library(self):
        self.launch(3, program=os.environ["YOKE_LIBRARY_TEST"])

    def test_the_library_with_row_numbers_beyond_32_bits(self):
        self.launch(4, program=os.environ["YOKE_NUMBERS_TEST"])


class Multigrid(RanksTest):
    AMG = ("--preconditioner", "amg")

    def compare(self, ranks, *arguments):
        alone = self.record("solve", *arguments, *self.AMG, "--threads", 1, "--output", "alone.mtx")
        together = self.solve(ranks, *arguments, *self.AMG, "--output", "x.mtx")
        self.assertLessEqual(together["iterations"], 1.3 * alone["iterations"] + 1)
        x = self.read_vector("alone.mtx")
        self.assert_close(self.read_vector(), x, 1e-5 * max(map(abs, x)))
        return together

    def test_two_levels_are_spread_and_need_about_the_iterations_of_one_rank(self):
        record = self.compare(5, "gen:poisson2d,n=130")
        self.assert_close(self.read_vector(), [1.0] * 130**2, 1e-5)
        self.assertGreater(record["amg"]["levels"], 3)
        rows = [level["cpu"]["rows"] + level["gpu"]["rows"] for level in record["amg"]["by_level"]]
        self.assertEqual((len(rows), rows[0]), (record["amg"]["levels"], 130**2))
        self.assertTrue(all(0 < 3 * coarse < fine for fine, coarse in zip(rows, rows[1:])), rows)

    def test_ranks_make_the_aggregates_of_one_process(self):
        solve = ("gen:darcy,scale=0.01", "--preconditioner", "amg", "--gpu-fraction", 0, "--reorder", "none")
        alone, spread = self.record("solve", *solve), self.solve(3, *solve)
        self.assertEqual(*(record["amg"]["by_level"][1]["cpu"]["rows"] for record in (alone, spread)))

    def test_small_levels_gather_onto_fewer_ranks(self):
        beam = "gen:beam_hex,scale=0.03"
        for ranks, *system in ((7, "gen:poisson2d,n=110"), (6, beam, "--rhs", beam, "--coordinates", beam)):
            levels = [level["cpu"] for level in self.compare(ranks, *system, "--gpu-fraction", 0)["amg"]["by_level"]]
            self.assertEqual((levels[0]["ranks"], levels[-1]["ranks"]), (ranks, 1))
            self.assertTrue(any(1 < level["ranks"] < ranks for level in levels), levels)
            self.assertTrue(all(level["ranks"] == 1 or level["rows"] >= 500 * level["ranks"] for level in levels))

    def test_elasticity_with_nodes_that_two_ranks_share(self):
        for beam, fraction in (("gen:beam_hex,scale=0.008", 0), ("gen:beam_tet,scale=0.004", 0.5)):
            self.compare(3, beam, "--rhs", beam, "--coordinates", beam, "--gpu-fraction", fraction)

    def test_blocks_whose_diagonal_is_too_wide_for_single_precision(self):
        side, block = 80, ((2.0, 1.0), (1.0, 2.0))
        grid = {(i, i): 4.0 for i in range(side**2)}
        for i, j in [(i, i - 1) for i in range(side**2) if i % side] + [(i, i - side) for i in range(side, side**2)]:
            grid[i, j] = grid[j, i] = -1.0
        entries = {
            (2 * i + r + 1, 2 * j + c + 1): value * block[r][c]
            for (i, j), value in grid.items()
            for r in range(2)
            for c in range(2)
        }

        def with_a_lone_node(size):
            first = 2 * side**2 + 1
            lone = {(first + r, first + c): size * block[r][c] for r in range(2) for c in range(2)}
            return self.compare(2, self.write_matrix(entries | lone))

        narrow, wide = with_a_lone_node(1), with_a_lone_node(1e-30)
        self.assertEqual(wide["amg"]["by_level"][1]["cpu"]["ranks"], 2)
        self.assertEqual(wide["iterations"], narrow["iterations"])

    def test_aggregates_cross_ranks_that_cut_every_strong_coupling(self):
        # Each rank gets one line of the grid, and the couplings along it are weak.
        width, ranks = 300, 6
        entries = {(i, i): 2.002 for i in range(1, width * ranks + 1)}
        for i in range(1, width * ranks + 1):
            if i > width:
                entries[i, i - width] = entries[i - width, i] = -1.0
            if i % width != 1:
                entries[i, i - 1] = entries[i - 1, i] = -0.001
        record = self.recover(ranks, entries, *self.AMG, "--reorder", "none")
        self.assertGreater(record["amg"]["levels"], 1)

    def test_rows_that_have_moved_and_ranks_that_have_none(self):
        self.assertLess(
            self.recover(3, shuffled(tridiagonal(6000, 2.001)), *self.AMG, "--reorder", "rcm")["iterations"], 40
        )
        self.recover(4, tridiagonal(2, 4), *self.AMG, "--gpu-fraction", 1)

    def test_auto_takes_it_for_a_large_mesh(self):
        record = self.solve(2, "gen:poisson2d,n=450", "--preconditioner", "auto", "--gpu-fraction", 0)
        self.assertEqual(record["options"]["preconditioner"], "amg")


class Moves(RanksTest):
    def test_a_long_shuffled_rod_is_cut_into_pieces(self):
        record = self.recover(4, shuffled(rods([5000])), "--reorder", "rcm", "--gpu-fraction", "0.5")
        self.assertEqual(record["border_entries"], 6)

    def test_components_of_every_size_are_hardly_cut(self):
        record = self.recover(3, shuffled(rods([1] * 500 + [2, 3, 5] * 100 + [40] * 20 + [700])), "--reorder", "rcm")
        self.assertLessEqual(record["border_entries"], 12)

    def test_more_ranks_than_rows(self):
        self.recover(4, tridiagonal(3, 4), "--reorder", "rcm")

    def test_blocks_stay_whole(self):
        # Block-Jacobi inverts a block-diagonal matrix only if each block stays together. The caller's cuts split some.
        entries = {
            (i, j): 5 + i % 4 if i == j else -1
            for i in range(1, 16)
            for j in range(1, 16)
            if (i - 1) // 3 == (j - 1) // 3
        }
        record = self.recover(2, entries, "--reorder", "rcm", "--preconditioner", "block-jacobi")
        self.assertEqual((record["border_entries"], record["iterations"]), (0, 1))

    def test_auto_moves_from_100_iterations_and_the_recorded_options_repeat_either(self):
        # Large and scattered enough for each rank to order its block even where no row moves.
        matrix = "gen:like-thermal2,scale=0.05"
        for count, reorder in ((99, "auto"), (100, "rcm")):
            solve = [matrix, "--gpu-fraction", "0.5", "--fixed-iterations", count, "--history"]
            first = self.solve(2, *solve)
            self.assertEqual(first["options"]["reorder"], reorder)
            self.assertEqual(first["border_entries"] < 0.01 * first["nonzeros"], count == 100)
            recorded = [f"--{key}={first['options'][key]}" for key in ("reorder", "format", "memory")]
            self.assertEqual(self.solve(2, *solve, *recorded)["residual_history"], first["residual_history"])


class Faults(RanksTest):
    def refused_once(self, *arguments, saying, code=2):
        run = self.launch(3, *arguments, code=code)
        self.assertEqual(run.stdout, "")
        self.assertEqual(run.stderr.count("error: "), 1, run.stderr)
        self.assertRegex(run.stderr, saying)

    def test_a_bad_line_in_the_last_part_of_a_file(self):
        name = self.write_matrix({**tridiagonal(30, 4), (30, 30): "four"})
        self.refused_once("solve", name, saying=r"a\.mtx:90: error: .*four")

    def test_an_entry_without_its_mirror_image_on_another_rank(self):
        name = self.write_matrix({**tridiagonal(30, 4), (29, 2): 0.5})
        self.refused_once("solve", name, saying=r"a\.mtx: error: .*entry \(2, 29\) is 0, but entry \(29, 2\) is 0\.5")

    def test_asymmetry_within_the_last_rank(self):
        name = self.write_matrix({**tridiagonal(30, 4), (29, 30): 3})
        self.refused_once("solve", name, saying=r"entry \(29, 30\) is 3")

    def test_a_vector_that_only_the_first_rank_reads(self):
        self.refused_once("solve", "gen:poisson2d,n=5", "--rhs", "none.mtx", saying=r"^none\.mtx: error: cannot open")

    def test_a_driver_for_one_rank(self):
        self.refused_once("solve", "gen:poisson2d,n=5", "--driver", "persistent", saying="one rank only", code=3)

    def test_a_bad_diagonal_on_the_last_rank(self):
        record = self.solve(3, self.write_matrix({**tridiagonal(30, 4), (28, 28): -4}), code=1)
        self.assertIn("diagonal entry 28 is -4", record["diagnosis"])

    def test_asymmetry_is_in_the_callers_rows_after_a_move(self):
        entries = shuffled(rods([300]))
        i, j = next((i, j) for i, j in entries if i != j)
        one_way = {(row, row * 7 % 300 + 1): 0.0 for row in range(1, 301, 30)}
        for faulty, pair in (({(i, j): 0.5}, (i, j)), ({(5, 250): 0.5}, (5, 250)), ({(250, 5): 0.5}, (250, 5))):
            name = self.write_matrix({**one_way, **entries, **faulty})
            self.refused_once("solve", name, "--reorder", "rcm", saying=r"entry \({}, {}\) is 0\.5".format(*pair))

    def test_a_triangle_without_its_mirror_image_is_refused_after_a_move(self):
        name = self.write_matrix({(i, j): value for (i, j), value in shuffled(rods([300])).items() if i >= j})
        self.refused_once("solve", name, "--reorder", "rcm", saying="not symmetric")

    def test_the_first_bad_diagonal_is_the_callers_after_a_move(self):
        name = self.write_matrix({**shuffled(rods([300])), **{(k, k): -k for k in range(128, 140)}})
        self.assertIn("diagonal entry 128 is -128", self.solve(3, name, "--reorder", "rcm", code=1)["diagnosis"])


class Decks(RanksTest):
    def test_a_run_skips_a_bad_matrix_and_resumes_on_as_many_ranks(self):
        self.write_deck(
            [self.write_matrix({**tridiagonal(90, 3), (89, 90): 2}), "gen:poisson2d,n=12"], {"gpu_fraction": [0, 1]}
        )
        run = ["run", "deck.yaml", "--output", "out", "--no-report"]
        self.launch(2, *run, code=2)
        first = self.passes("out")
        self.assertEqual([record["case"] for record in first], [3, 4])
        self.refused(*run, saying="ranks was 2, and is now 1")

        self.write_matrix(tridiagonal(90, 3))
        self.assertEqual(self.launch(2, *run).stderr.count("Resuming: 2 of 4"), 1)
        self.assertEqual(self.passes("out")[:2], first)
        self.assertEqual([record["case"] for record in self.passes("out")], [3, 4, 1, 2])

    def test_the_report_finds_strong_and_weak_scaling_in_real_runs(self):
        for ranks, n in ((1, 20), (2, 28), (4, 40)):
            self.write_deck(["gen:like-hood,scale=0.005", f"gen:poisson2d,n={n}"], {"gpu_fraction": [0]})
            self.launch(ranks, "run", "deck.yaml", "--output", f"n{ranks}", "--no-report")
        self.yoke("report", "n1", "n2", "n4", "--output", "all", "--no-figures")
        machines = strict_json((self.folder / "all/summary.json").read_text(encoding="utf-8"))["machines"]
        self.assertEqual([machine["facts"]["Ranks"] for machine in machines], ["1", "2", "4"])
        points = {(point["kind"], point["ranks"]): point for machine in machines for point in machine["scaling"]}
        self.assertEqual(set(points), {(kind, ranks) for kind in ("strong", "weak") for ranks in (1, 2, 4)})
        for kind, matrix, growth in (("strong", 0, 1), ("weak", 1, 4)):
            one, four = (self.passes(run)[matrix]["seconds"]["iterate"] for run in ("n1", "n4"))
            self.assertAlmostEqual(points[kind, 4]["efficiency"] / (growth * one / four / 4), 1)


if __name__ == "__main__":
    unittest.main()
