"""What must hold for the arrays of every library. A test class names one by `dense`, `sparse` and `to_numpy`."""

import numpy
import yoke
from numpy.testing import assert_allclose, assert_array_equal
from systems import parabola, plate, residual, rod

N = 20


class LibraryChecks:
    def assert_solution(self, x, expected, like):
        self.assertIs(type(x), type(like))
        self.assertEqual(getattr(x, "device", None), getattr(like, "device", None))
        self.assertEqual(self.to_numpy(x).dtype, numpy.float64)
        assert_allclose(self.to_numpy(x), expected, rtol=1e-9)

    def test_x_is_the_kind_of_array_that_b_is_whatever_a_is(self):
        b = self.dense(numpy.ones(N))
        for a in (self.sparse(rod(N)), rod(N)):
            solver = yoke.Solver(a, rtol=1e-12)
            self.assert_solution(solver.solve(b).x, parabola(N), b)
            self.assertIs(type(solver.solve(numpy.ones(N)).x), numpy.ndarray)

    def test_other_real_types_are_converted(self):
        solver = yoke.Solver(self.sparse(rod(N).astype(numpy.float32)), rtol=1e-12)
        for kind in (numpy.float32, numpy.int64, numpy.int8, numpy.uint8):
            b = self.dense(numpy.ones(N, kind))
            self.assert_solution(solver.solve(b).x, parabola(N), b)

    def test_strides_are_followed(self):
        b = self.dense(numpy.tile([1.0, numpy.nan], N))[::2]
        x0 = self.dense(numpy.repeat(parabola(N), 3))[::3]
        result = yoke.Solver(rod(N)).solve(b, x0)
        self.assert_solution(result.x, parabola(N), b)
        self.assertEqual(result.iterations, 0)

    def test_columns_may_lie_either_way(self):
        scales = [1.0, -2.0, 3.0]
        solver = yoke.Solver(self.sparse(rod(N)), rtol=1e-12)
        for b in (self.dense(numpy.outer(numpy.ones(N), scales)), self.dense(numpy.outer(scales, numpy.ones(N))).T):
            for x0 in (None, b):
                result = solver.solve(b, x0)
                self.assert_solution(result.x, numpy.outer(parabola(N), scales), b)
                self.assert_solution(result.columns[1].x, -2 * parabola(N), b)

    def test_the_first_guess_may_be_of_another_library(self):
        solver = yoke.Solver(rod(N))
        self.assertEqual(solver.solve(self.dense(numpy.ones(N)), parabola(N)[::-1]).iterations, 0)
        self.assertEqual(solver.solve(numpy.ones(N), self.dense(parabola(N))).iterations, 0)

    def test_b_and_the_first_guess_stay_as_they_are(self):
        b = self.dense(numpy.ones(N))
        self.assert_solution(yoke.Solver(rod(N), rtol=1e-12).solve(b, x0=b).x, parabola(N), b)
        assert_array_equal(self.to_numpy(b), numpy.ones(N))

    def test_x_may_overwrite_the_first_guess(self):
        solver, b, x0 = yoke.Solver(rod(N), rtol=1e-12), self.dense(numpy.ones(N)), self.dense(numpy.ones(N))
        self.assert_solution(solver.solve(b, x0, overwrite_x0=True).x, parabola(N), b)
        self.assert_solution(x0, parabola(N), b)
        with self.assertRaisesRegex(yoke.InputError, "b and x overlap"):
            solver.solve(b, b, overwrite_x0=True)

    def test_a_first_guess_that_cannot_hold_x_is_copied_all_the_same(self):
        solver, b = yoke.Solver(rod(N), rtol=1e-12), self.dense(numpy.ones(N))
        read_only = numpy.frombuffer(bytes(8 * N))
        for x0 in (self.dense(numpy.zeros(N, numpy.int32)), self.dense(numpy.zeros(2 * N))[::2], read_only):
            self.assert_solution(solver.solve(b, x0, overwrite_x0=True).x, parabola(N), b)
        self.assertFalse(read_only.any())

    def test_new_values_may_be_of_another_library(self):
        for first, second in [(self.sparse, self.sparse), (self.sparse, lambda a: a), (lambda a: a, self.sparse)]:
            solver = yoke.Solver(first(rod(N)), rtol=1e-12)
            solver.update_values(second(4 * rod(N)))
            assert_allclose(solver.solve(numpy.ones(N)).x, parabola(N) / 4, rtol=1e-9)

    def test_multigrid_takes_its_tables(self):
        a, b = plate(30), numpy.ones(900)
        solver = yoke.Solver(self.sparse(a), preconditioner="amg", near_null_space=self.dense(b))
        result = solver.solve(self.dense(b))
        self.assertLess(residual(a, self.to_numpy(result.x), b), 1e-8)
        self.assertGreater(result.record["amg"]["levels"], 1)

    def test_complex_numbers_are_refused(self):
        with self.assertRaisesRegex(yoke.InputError, "b holds .*complex"):
            yoke.Solver(rod(N)).solve(self.dense(numpy.ones(N, complex)))
        with self.assertRaisesRegex(yoke.InputError, "A holds .*complex"):
            yoke.Solver(self.sparse(rod(N).astype(complex)))

    def test_cg_takes_them(self):
        b = self.dense(numpy.ones(N))
        kinds = set()
        for arguments in [{}, {"M": self.sparse(rod(N) / 4)}, {"callback": lambda x: kinds.add(type(x))}]:
            x, info = yoke.cg(self.sparse(rod(N)), b, rtol=1e-12, **arguments)
            self.assertEqual(info, 0)
            self.assert_solution(x, parabola(N), b)
        self.assertEqual(kinds, {type(b)})

    def test_the_product_and_the_preconditioner_take_them(self):
        solver, x = yoke.Solver(self.sparse(rod(N)), preconditioner="jacobi"), self.dense(parabola(N))
        self.assert_solution(solver.apply(x), numpy.ones(N), x)
        self.assert_solution(solver.precondition(x), parabola(N) / 2, x)
