"""Threads, signals, forks and the end of the interpreter. Each test is a program of its own."""

import textwrap
import unittest

from systems import python

PREAMBLE = """
import atexit, os, signal, sys, threading, time
import numpy, yoke
from systems import parabola, plate, rod

def solve_rod(n=50, solver=None):
    x = (solver or yoke.Solver(rod(n), rtol=1e-12)).solve(numpy.ones(n)).x
    assert numpy.allclose(x, parabola(n))
    return "solved"

def endless_solver():
    return yoke.Solver(rod(1_000_000), preconditioner="none", fixed_iterations=10**12, rtol=0)

def after_a_moment(action):
    threading.Timer(0.2, action).start()
"""


class Process(unittest.TestCase):
    def assert_prints(self, program, expected, forks=0):
        run = python("-c", PREAMBLE + textwrap.dedent(program))
        # Kokkos 3 says this as a forked child exits, which must leave the parent's GPU alone.
        errors = run.stderr.replace("Kokkos::Cuda ERROR: Failed to call Kokkos::Cuda::finalize()\n", "", forks)
        self.assertEqual((run.returncode, errors, run.stdout.split()), (0, "", expected.split()))

    def test_the_import_brings_no_other_array_library(self):
        run = python("-c", "import sys, yoke; print(sorted({'cupy', 'scipy', 'torch'} & set(sys.modules)))")
        self.assertEqual((run.stdout, run.stderr), ("[]\n", ""))

    def test_ctrl_c_stops_a_solve_and_leaves_the_solver_usable(self):
        # The timer's thread needs the GIL to send the signal.
        program = """
            solver = endless_solver()
            b = numpy.ones(1_000_000)
            try:
                after_a_moment(lambda: os.kill(os.getpid(), signal.SIGINT))
                solver.solve(b)
            except KeyboardInterrupt:
                print("interrupted", solver.solve(0 * b).iterations)
        """
        self.assert_prints(program, "interrupted 0")

    def test_a_signal_handler_may_use_any_solver_but_the_running_one(self):
        program = """
            solver = endless_solver()
            b = numpy.ones(1_000_000)
            def handle(*_):
                print(solve_rod())
                solver.solve(b)
            signal.signal(signal.SIGUSR1, handle)
            try:
                after_a_moment(lambda: os.kill(os.getpid(), signal.SIGUSR1))
                solver.solve(b)
            except yoke.InputError:
                print("refused")
        """
        self.assert_prints(program, "solved refused")

    def test_threads_take_turns(self):
        program = """
            from concurrent.futures import ThreadPoolExecutor
            shared = yoke.Solver(rod(50), rtol=1e-12)
            def work(k):
                own = yoke.Solver(rod(10 + k), rtol=1e-12, gpu_fraction=0)
                return solve_rod(50, shared) and solve_rod(10 + k, own)
            print(*set(ThreadPoolExecutor(4).map(work, range(40))))
        """
        self.assert_prints(program, "solved")

    def test_kokkos_may_start_on_a_thread_that_ends(self):
        program = """
            thread = threading.Thread(target=lambda: print(solve_rod()))
            thread.start()
            thread.join()
            result = yoke.Solver(plate(40), preconditioner="amg", gpu_fraction=0).solve(numpy.ones(1600))
            print(result.status)
        """
        self.assert_prints(program, "solved converged")

    def test_solvers_live_to_the_end(self):
        program = """
            import ctypes
            kept, in_cycle, leaked = (yoke.Solver(rod(50), rtol=1e-12) for _ in range(3))
            in_cycle.itself = in_cycle
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(leaked))
            atexit.register(lambda: print(solve_rod(50, kept)))
        """
        self.assert_prints(program, "solved")

    def test_python_ends_while_a_daemon_thread_solves(self):
        program = """
            solver = endless_solver()
            threading.Thread(target=solver.solve, args=[numpy.ones(1_000_000)], daemon=True).start()
            time.sleep(0.2)
        """
        self.assert_prints(program, "")

    def test_a_forked_child_solves_unless_its_parent_has(self):
        program = """
            import warnings
            warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
            def in_child():
                sys.stdout.flush()
                if os.fork() == 0:
                    try:
                        print(yoke.Solver(yoke.generate("poisson3d", n=30)).solve(numpy.ones(27000)).status)
                    except yoke.UnsupportedError as error:
                        print("spawn" in str(error))
                    sys.exit()
                print(os.wait()[1])
            yoke.generate("poisson3d", n=30)
            in_child()
            kept = yoke.Solver(rod(50), rtol=1e-12)
            in_child()
            print(solve_rod(50, kept))
        """
        self.assert_prints(program, "converged 0 True 0 solved", forks=1)


if __name__ == "__main__":
    unittest.main()
