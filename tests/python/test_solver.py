"""yoke.Solver: its answers, options and errors."""

import copy
import pickle
import tempfile
import unittest
from pathlib import Path

import numpy
import scipy.sparse
import scipy.sparse.linalg
import yoke
from numpy.testing import assert_allclose, assert_array_equal
from systems import parabola, plate, residual, rod

N = 40
ONES = numpy.ones(N)


class Answers(unittest.TestCase):
    def test_each_preconditioner_and_split_agrees_with_a_direct_solver(self):
        a, b = plate(25), numpy.random.default_rng(1).standard_normal(625)
        expected = scipy.sparse.linalg.spsolve(a.tocsc(), b)
        for name, fraction in [("none", 0), ("jacobi", 0.5), ("block-jacobi", 1), ("amg", 0), ("amg", 1)]:
            with self.subTest(name, gpu_fraction=fraction):
                result = yoke.Solver(a, preconditioner=name, gpu_fraction=fraction, rtol=1e-11).solve(b)
                self.assertIs(result.converged, True)
                assert_allclose(result.x, expected, atol=1e-8)
                assert_allclose(result.relative_residual, residual(a, result.x, b), rtol=1e-2)
                self.assertEqual(result.record["options"]["preconditioner"], name)

    def test_the_default_preconditioner_is_auto(self):
        self.assertIn("jacobi", yoke.Solver(rod(N)).solve(ONES).record["choice"])

    def test_a_result_outlives_later_solves_and_its_solver(self):
        solver = yoke.Solver(rod(N), history=True)
        first = solver.solve(ONES)
        solver.solve(numpy.zeros(N))
        del solver
        # b has the even half of the rod's eigenvectors in it.
        self.assertEqual((first.iterations, len(first.record["residual_history"])), (N // 2, N // 2 + 1))
        assert_allclose(first.x, parabola(N))

    def test_a_solve_that_falls_short_says_why(self):
        result = yoke.Solver(rod(N), max_iterations=3).solve(ONES)
        self.assertEqual((result.converged, result.status, result.iterations), (False, "max_iterations", 3))
        self.assertIn("iterations", result.diagnosis)
        indefinite = yoke.Solver(rod(N) - scipy.sparse.identity(N)).solve(ONES)
        self.assertEqual(indefinite.status, "not_positive_definite")

    def test_each_column_has_its_own_status(self):
        eigenvector = numpy.sin(numpy.pi * numpy.arange(1, N + 1) / (N + 1))
        b = numpy.column_stack([eigenvector, ONES, 0 * ONES])
        result = yoke.Solver(rod(N), max_iterations=5).solve(b)
        expected = [("converged", 1), ("max_iterations", 5), ("converged", 0)]
        self.assertEqual([(column.status, column.iterations) for column in result.columns], expected)
        self.assertEqual([(c["status"], c["iterations"]) for c in result.record["right_hand_sides"]], expected)
        self.assertEqual((result.converged, result.status, result.iterations), (False, "max_iterations", 5))
        assert_allclose(result.relative_residual, residual(rod(N), result.x[:, 1], ONES))
        assert_allclose(rod(N) @ result.x[:, ::2], b[:, ::2], atol=1e-12)

    def test_a_column_that_is_not_finite_fails_alone(self):
        result = yoke.Solver(rod(N), rtol=1e-12).solve(numpy.column_stack([numpy.nan * ONES, ONES]))
        self.assertEqual((result.status, [c.converged for c in result.columns]), ("non_finite", [False, True]))
        assert_allclose(result.columns[1].x, parabola(N))

    def test_a_result_can_be_pickled(self):
        result = yoke.Solver(rod(N), max_iterations=5).solve(numpy.column_stack([0 * ONES, ONES]))
        same = pickle.loads(pickle.dumps(result))
        assert_array_equal(same.x, result.x)
        self.assertEqual((same.status, same.columns[0].status), ("max_iterations", "converged"))
        self.assertEqual((same.record, same.diagnosis), (result.record, result.diagnosis))

    def test_one_column_keeps_its_shape(self):
        assert_allclose(yoke.Solver(rod(N)).solve(ONES[:, None]).x, parabola(N)[:, None])


class Options(unittest.TestCase):
    def test_those_of_a_record_repeat_its_solve(self):
        a, b = plate(25), numpy.ones(625)
        first = yoke.Solver(a, rtol=numpy.float32(1e-6), threads=numpy.int64(3), history=numpy.True_).solve(b)
        self.assertEqual([first.record["options"][key] for key in ("rtol", "threads", "history")], [1e-6, 3, True])
        assert_array_equal(yoke.Solver(a, **first.record["options"]).solve(b).x, first.x)

    def test_coordinates_help_on_elasticity_from_an_array_a_file_or_a_generator(self):
        spec = "gen:beam_hex,scale=0.003"
        a, b, xyz = yoke.generate_system(spec)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "xyz.txt")
            numpy.savetxt(file, xyz)
            without, *counts = (
                yoke.Solver(a, preconditioner="amg", coordinates=given).solve(b).iterations
                for given in (None, xyz, numpy.ascontiguousarray(xyz), file, spec)
            )
        self.assertEqual(len(set(counts)), 1)
        self.assertLess(counts[0], without)

    def test_bad_ones_are_refused(self):
        for options, saying in [
            ({"rtl": 1e-8}, "the nearest is rtol"),
            ({"rtol": -1}, "^rtol"),
            ({"preconditioner": "jacobi rtol=1"}, "not one number or word"),
            ({"rtol": [1e-8, 1e-9]}, "not one number or word"),
            ({"preconditioner": "amg", "coordinates": numpy.ones((7, 2))}, "7"),
            ({"preconditioner": "amg", "coordinates": numpy.ones((2, 2, 2))}, "not a table"),
        ]:
            with self.subTest(options), self.assertRaisesRegex(yoke.InputError, saying):
                yoke.Solver(rod(N), **options)


class OtherSystems(unittest.TestCase):
    def setUp(self):
        ends = scipy.sparse.diags(numpy.r_[1.0, numpy.zeros(N - 2), 1.0])
        self.insulated = (rod(N) - ends).tocsr()
        self.b = numpy.random.default_rng(1).standard_normal(N)

    def test_a_null_space_gives_the_least_squares_solution(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "ones.txt")
            numpy.savetxt(file, ONES)
            for given in ("constant", ONES, ONES[:, None], file, str(file)):
                result = yoke.Solver(self.insulated, null_space=given, rtol=1e-12).solve(self.b)
                assert_allclose(result.x, numpy.linalg.pinv(self.insulated.toarray(), 1e-10) @ self.b, atol=1e-8)

    def test_it_may_have_several_vectors(self):
        two = scipy.sparse.block_diag([self.insulated, self.insulated])
        b, vectors = numpy.r_[self.b, 1 + self.b[::-1]], numpy.kron(numpy.eye(2), ONES).T
        x, info = yoke.cg(two, b, null_space=vectors, rtol=1e-12)
        self.assertEqual(info, 0)
        assert_allclose(x, numpy.linalg.pinv(two.toarray(), 1e-10) @ b, atol=1e-8)

    def test_a_wrong_one_is_refused(self):
        for a, given, saying in [(rod(N), ONES, "does not map"), (self.insulated, ONES[1:], "39 rows")]:
            with self.assertRaisesRegex(yoke.InputError, saying):
                yoke.Solver(a, null_space=given).solve(self.b)

    def test_one_triangle_and_a_negative_sign(self):
        solver = yoke.Solver(-scipy.sparse.tril(rod(N)), mirror=True, rtol=1e-12)
        assert_allclose(solver.solve(ONES).x, -parabola(N))

    def test_a_doubtful_answer_gives_a_warning_at_the_callers_line(self):
        # The second rod is too soft to show in the residual, so the first one alone ends the solve.
        a = scipy.sparse.block_diag([rod(2), 1e-12 * rod(N)])
        b = numpy.r_[1, 1, 1e-12 * ONES]
        for solve in (yoke.Solver(a, preconditioner="none").solve, lambda b: yoke.cg(a, b, preconditioner="none")):
            with self.assertWarnsRegex(yoke.AccuracyWarning, "norm scaled") as caught:
                solve(b)
            self.assertEqual(caught.filename, __file__)
        result = yoke.Solver(a, preconditioner="jacobi", norm="scaled").solve(b)
        self.assertEqual(result.warning, "")
        assert_allclose(result.x[2:], parabola(N))


class BuildingBlocks(unittest.TestCase):
    def test_the_product_and_jacobi_are_what_scipy_computes(self):
        a = rod(N) + scipy.sparse.diags(numpy.arange(N) * 1e3)
        solver, x = yoke.Solver(a, preconditioner="jacobi"), numpy.random.default_rng(1).standard_normal((N, 3))
        assert_allclose(solver.apply(x), a @ x)
        m = solver.aspreconditioner()
        self.assertIsInstance(m, scipy.sparse.linalg.LinearOperator)
        for operator in (m, m.T):
            assert_allclose(operator @ x, x / a.diagonal()[:, None])
            assert_allclose(operator @ x[:, 0], x[:, 0] / a.diagonal())
        solver.update_values(2 * a)
        assert_allclose(m @ ONES, 0.5 / a.diagonal())

    def test_multigrid_serves_scipys_methods(self):
        a, b = plate(60), numpy.ones(3600)
        m = yoke.Solver(a, preconditioner="amg").aspreconditioner()
        for method in (scipy.sparse.linalg.cg, scipy.sparse.linalg.bicgstab):
            self.assertGreater(method(a, b, atol=0, maxiter=20)[1], 0)
            x, info = method(a, b, atol=0, maxiter=20, M=m)
            self.assertEqual(info, 0)
            self.assertLess(residual(a, x, b), 1e-5)


class OwnPreconditioner(unittest.TestCase):
    def test_the_exact_inverse_needs_one_iteration_in_any_form_and_split(self):
        inverse = numpy.linalg.inv(rod(N).toarray())
        function = scipy.sparse.linalg.splu(rod(N).tocsc()).solve
        for m in (inverse, scipy.sparse.csr_matrix(inverse), scipy.sparse.linalg.aslinearoperator(inverse), function):
            for fraction in (0, 0.5, 1):
                solver = yoke.Solver(rod(N), preconditioner=m, gpu_fraction=fraction)
                result = solver.solve(numpy.column_stack([ONES, -ONES]))
                self.assertEqual(result.iterations, 1)
                assert_allclose(result.x, numpy.outer(parabola(N), [1, -1]))
            assert_allclose(solver.aspreconditioner() @ ONES, parabola(N))

    def test_it_may_change_and_keep_its_argument(self):
        kept = []

        def halve(r):
            kept.append(r)
            r /= 2
            return r

        assert_allclose(yoke.Solver(rod(N), preconditioner=halve, rtol=1e-12).solve(ONES).x, parabola(N))
        # The first residual is b, to within a factor.
        assert_allclose(kept[0] / kept[0][0], ONES)

    def test_what_it_raises_comes_out_and_leaves_the_solver_usable(self):
        failures = [None, None, KeyError("mine")]

        def flaky(r):
            if failures and (failure := failures.pop(0)):
                raise failure
            return r

        solver = yoke.Solver(rod(N), preconditioner=flaky, rtol=1e-12)
        with self.assertRaisesRegex(KeyError, "mine"):
            solver.solve(ONES)
        assert_allclose(solver.solve(ONES).x, parabola(N))

    def test_one_that_is_not_definite_is_diagnosed(self):
        result = yoke.Solver(rod(N), preconditioner=lambda r: -r).solve(ONES)
        self.assertEqual(result.status, "not_positive_definite")
        self.assertIn("preconditioner", result.diagnosis)

    def test_bad_ones_are_refused(self):
        for m, saying in [
            (rod(7), r"the shape \(7, 7\)"),
            (3, "the type int"),
            (lambda r: r[1:], r"result has the shape \(39,\)"),
            (lambda r: None, "holds object"),
        ]:
            with self.assertRaisesRegex(yoke.InputError, saying):
                yoke.Solver(rod(N), preconditioner=m).solve(ONES)


class NewValues(unittest.TestCase):
    def test_they_may_come_in_another_order(self):
        a = rod(N)
        backwards = numpy.concatenate([numpy.arange(*ends)[::-1] for ends in zip(a.indptr, a.indptr[1:])])
        a = scipy.sparse.csr_matrix((a.data[backwards], a.indices[backwards], a.indptr))
        solver = yoke.Solver(a, rtol=1e-12)
        a.sort_indices()
        scales = scipy.sparse.diags(numpy.linspace(1, 2, N))
        solver.update_values((scales @ a @ scales).tocoo())
        assert_allclose(scales @ solver.solve(scales @ ONES).x, parabola(N))

    def test_after_refused_ones_the_old_still_hold(self):
        solver = yoke.Solver(rod(N), rtol=1e-12)
        swap = [1, 0, *range(2, N)]
        moved = rod(N)[numpy.roll(swap, 5)][:, numpy.roll(swap, 5)]
        self.assertEqual(moved.nnz, rod(N).nnz)
        for a in (moved, rod(N + 1), scipy.sparse.identity(N), numpy.nan * rod(N)):
            with self.assertRaises(yoke.InputError):
                solver.update_values(a)
        assert_allclose(solver.solve(ONES).x, parabola(N))


class Errors(unittest.TestCase):
    def test_they_are_pythons_kinds(self):
        self.assertTrue(issubclass(yoke.InputError, ValueError))
        self.assertTrue(issubclass(yoke.UnsupportedError, RuntimeError))

    def test_bad_matrices(self):
        outside, short = rod(N), rod(N)
        outside.indices[-1] = N
        short.indices = short.indices[:-1]
        for a, saying in [
            (rod(N).toarray(), "not a sparse matrix"),
            (scipy.sparse.linalg.aslinearoperator(rod(N)), "not a sparse matrix"),
            (rod(N)[:-1], r"\(39, 40\), and is not square"),
            (rod(N) + scipy.sparse.eye(N, k=1) / 2, "symmetric"),
            (outside, "column index 40"),
            (short, "have the shapes"),
        ]:
            with self.subTest(saying), self.assertRaisesRegex(yoke.InputError, saying):
                yoke.Solver(a)

    def test_bad_vectors(self):
        solver = yoke.Solver(rod(N))
        for b in (1.0, ONES[1:], ONES[None], numpy.ones((N, 0)), numpy.ones((N, 1, 1))):
            with self.assertRaisesRegex(yoke.InputError, "b has the shape"):
                solver.solve(b)
        with self.assertRaisesRegex(yoke.InputError, "x0 has the shape"):
            solver.solve(ONES, ONES[1:])
        with self.assertRaisesRegex(yoke.InputError, "finite"):
            solver.solve(numpy.nan * ONES)

    def test_too_little_memory(self):
        with self.assertRaisesRegex(yoke.UnsupportedError, "GPU memory"):
            yoke.Solver(rod(N), gpu_fraction=1, gpu_memory=1)

    def test_a_solver_cannot_be_copied(self):
        with self.assertRaisesRegex(TypeError, "cannot be copied"):
            copy.copy(yoke.Solver(rod(N)))


if __name__ == "__main__":
    unittest.main()
