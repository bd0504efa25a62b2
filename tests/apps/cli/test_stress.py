"""A solve that is short of memory or threads ends with an answer or with exit code 3."""

import resource
import unittest

from support import YokeTest

SPLIT = ("solve", "gen:poisson3d,n=60", "--gpu-fraction", 0.5, "--fixed-iterations", 2, "--threads", 2)


class Stress(YokeTest):
    def limited_to(self, megabytes, words=SPLIT):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

        return self.yoke(*words, code=None, preexec_fn=limit)

    def test_every_allocation_of_a_split_may_fail(self):
        enough = 400
        if self.limited_to(enough).returncode != 0:
            self.skipTest("CUDA or a sanitizer reserves more address space than the limits allow")
        codes = set()
        # With less, the loader or a library's initialiser fails before main() starts.
        least = next(size for size in range(40, enough, 2) if self.limited_to(size, ["--help"]).returncode == 0)
        for megabytes in range(least, enough, 2):
            run = self.limited_to(megabytes)
            self.assertIn(run.returncode, (0, 3), f"{megabytes} MiB: {run.stderr}")
            codes.add(run.returncode)
            if run.returncode == 0:
                break
        self.assertEqual(codes, {0, 3})

    def test_the_most_threads_that_may_be_asked_for(self):
        self.assertEqual(self.record("solve", "gen:poisson2d,n=20", "--threads", 4096)["status"], "converged")

    def test_openmp_gives_fewer_threads_than_were_asked_for(self):
        for scarce in ({"OMP_THREAD_LIMIT": "1"}, {"OMP_THREAD_LIMIT": "3"}, {"OMP_DYNAMIC": "true"}):
            for how in (("--gpu-fraction", 0), ("--gpu-fraction", 0.5, "--preset", "paper")):
                record = self.record("solve", "gen:poisson2d,n=90", "--threads", 8, *how, env=scarce)
                self.assertLess(record["true_relative_residual"], 1e-8, (scarce, how))


if __name__ == "__main__":
    unittest.main()
