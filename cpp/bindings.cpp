// The Python face of the kernels. robustge/_core/kernels.py is the only caller, and it allocates the
// outputs; shapes and indices are checked where users' data enters the package.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <string>
#include <tuple>

#include "input/bindings.hpp"
#include "linalg/diffusion.hpp"
#include "linalg/rescale.hpp"
#include "linalg/sparse.hpp"
#include "objective/edges.hpp"
#include "objective/shuffle.hpp"
#include "objective/tiles.hpp"

namespace py = pybind11;

namespace robustge {
namespace {

// Without forcecast, so that no input loses precision in silence.
template <class T>
using Array = py::array_t<T, py::array::c_style>;
template <class T>
using Optional = std::optional<Array<T>>;
template <class T>
using AnyStrides = py::array_t<T, 0>;
template <class T, class I>
using CsrArrays = std::tuple<Array<I>, Array<I>, Array<T>>;
using Indices = Array<std::int64_t>;

// The loss's name and parameter, whether pairs are observed, the scale, and the (2, L) knots.
template <class T>
using TermSpec = std::tuple<std::string, double, bool, double, Optional<T>>;

template <class T, int Flags>
Strided<const T> input(const py::array_t<T, Flags>& array) {
  constexpr Index kBytes = sizeof(T);
  return {array.data(), array.shape(0), array.shape(1), array.strides(0) / kBytes, array.strides(1) / kBytes};
}

// None gives a null view. Taken as an Array, a wrong output would be converted and the copy written.
template <class T>
Strided<T> output(const py::object& object) {
  if (object.is_none()) return {nullptr, 0, 0, 0};
  if (!py::isinstance<Array<T>>(object))
    throw py::type_error("an output must be C-contiguous and have the precision of the inputs");
  auto array = py::reinterpret_borrow<Array<T>>(object);
  return {array.mutable_data(), array.shape(0), array.shape(1), array.shape(1)};
}

template <class T>
const T* data(const Optional<T>& array) {
  return array ? array->data() : nullptr;
}

template <class T, class I>
Csr<T, I> csr(const CsrArrays<T, I>& arrays) {
  const auto& [starts, columns, values] = arrays;
  return {starts.data(), columns.data(), values.data(), starts.size() - 1};
}

Pairs pairs(const Indices& left, const Indices& right) { return {left.data(), right.data(), left.size()}; }

template <class T>
Term<T> parse_term(const TermSpec<T>& spec) {
  const auto& [name, parameter, observed, scale, table] = spec;
  if (table && table->shape(1) > kMaxKnots) throw py::value_error("too many knots");
  const auto knots = table ? Knots<T>{int(table->shape(1)), table->data(0), table->data(1)} : Knots<T>{};

  const auto with_loss = [&, observed = observed, scale = T(scale)](auto loss) {
    return observed ? make_term<true>(loss, knots, scale) : make_term<false>(loss, knots, scale);
  };
  if (name == "gamma") return with_loss(GammaLoss<T>(parameter));
  if (name == "beta") return with_loss(BetaLoss<T>(parameter));
  if (name == "ml") return with_loss(PoissonLoss<T>{});
  throw py::value_error("unknown loss " + name);
}

auto to_python(const Sums& sums) {
  return std::make_tuple(sums.value, sums.slope_gradient, sums.offset_gradient);
}

bool signal_raised() {
  py::gil_scoped_acquire gil;
  return PyErr_CheckSignals() != 0;
}

// Runs kernel(arguments..., workers) without the GIL, and re-raises what a signal handler raised.
template <class Kernel, class... Arguments>
auto run(int threads, Kernel kernel, const Arguments&... arguments) {
  try {
    py::gil_scoped_release released;
    return kernel(arguments..., Workers{threads, signal_raised});
  } catch (const Interrupted&) {
    throw py::error_already_set();
  }
}

template <class T, class I>
void bind_sparse(py::module_& module, const std::string& suffix) {
  module.def(("edge_pass" + suffix).c_str(), [](TermSpec<T> term, CsrArrays<T, I> W, Optional<T> masses,
                                                Optional<I> places, Array<T> F, py::object dF, int threads) {
    const Edges<T, I> edges{csr(W), data(masses), data(places)};
    return to_python(run(threads, edge_pass<T, I>, parse_term(term), edges, input(F), output<T>(dF)));
  });
  module.def(("sparse_product" + suffix).c_str(), [](CsrArrays<T, I> A, Array<T> B, py::object C,
                                                     Optional<T> bias, bool relu, int threads) {
    run(threads, sparse_product<T, I>, csr(A), input(B), output<T>(C), Finish<T>{data(bias), relu, nullptr});
  });
  module.def(("sparse_pair_dots" + suffix).c_str(),
             [](CsrArrays<T, I> A, Indices left, Indices right, Array<T> out, int threads) {
               run(threads, sparse_pair_dots<T, I>, csr(A), pairs(left, right), out.mutable_data());
             });
}

// Names end in the NumPy sizes of their types, such as _f4_i8: overloads would convert in silence.
template <class T>
void bind(py::module_& module) {
  const std::string suffix = "_f" + std::to_string(sizeof(T));
  bind_sparse<T, std::int32_t>(module, suffix + "_i4");
  bind_sparse<T, std::int64_t>(module, suffix + "_i8");
  module.def(("pair_pass" + suffix).c_str(),
             [](TermSpec<T> term, Indices left, Indices right, Array<T> weights, Optional<T> masses,
                Array<T> F, py::object dF, int threads) {
               return to_python(run(threads, pair_pass<T>, parse_term(term), pairs(left, right),
                                    weights.data(), data(masses), input(F), output<T>(dF)));
             });
  module.def(("tile_pass" + suffix).c_str(), [](TermSpec<T> term,
                                                std::vector<std::pair<Array<T>, Optional<T>>> arrays,
                                                Array<T> F, py::object dF, Index size, int threads) {
    const auto view = [](const Optional<T>& array) {
      return array && array->ndim() == 2 ? input(*array) : Strided<const T>{data(array), 0, 0, 0, 0};
    };
    std::vector<Layer<T>> layers;
    for (const auto& [weights, masses] : arrays) layers.push_back({view(weights), view(masses)});
    return to_python(run(threads, tile_pass<T>, parse_term(term), layers, input(F), output<T>(dF), size));
  });
  module.def(("dense_product" + suffix).c_str(), [](AnyStrides<T> A, AnyStrides<T> B, py::object C,
                                                    Optional<T> bias, bool relu, Optional<T> gate,
                                                    int threads) {
    run(threads, dense_product<T>, input(A), input(B), output<T>(C), Finish<T>{data(bias), relu, data(gate)});
  });
  module.def(("move_rows" + suffix).c_str(), [](Array<T> from, py::object to, Indices rows, bool scatter,
                                                int threads) {
    run(threads, scatter ? move_rows<T, true> : move_rows<T, false>, input(from), output<T>(to), rows.data());
  });
  module.def(("rescale" + suffix).c_str(), [](Array<T> from, T factor, py::object to, int threads) {
    return run(threads, rescale<T>, input(from), factor, output<T>(to));
  });
  module.def(("pair_dots" + suffix).c_str(),
             [](Array<T> A, Array<T> B, Indices left, Indices right, Array<T> out, int threads) {
               run(threads, pair_dots<T>, input(A), input(B), pairs(left, right), out.mutable_data());
             });
}

template <class I>
void bind_diffuse(py::module_& module, const char* name) {
  module.def(name, [](CsrArrays<float, I> A, Array<float> B, Array<float> shares, Optional<float> start,
                      Array<float> C, int threads) {
    run(threads, diffuse<float, I>, csr(A), input(B), input(shares), data(start), output<float>(C));
  });
}

void bind_diffusion(py::module_& module) {
  bind_diffuse<std::int32_t>(module, "diffuse_f4_i4");
  bind_diffuse<std::int64_t>(module, "diffuse_f4_i8");
  module.def("unit_rows_f4", [](Array<float> A, Optional<float> centre, int threads) {
    run(threads, unit_rows<float>, output<float>(A), data(centre));
  });
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names{"baseline"};
#if defined(__x86_64__) && !defined(_MSC_VER)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return names;
  names.push_back("avx2");
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
    names.push_back("avx512");
#endif
  return names;
}

}  // namespace
}  // namespace robustge

PYBIND11_MODULE(MODULE_NAME, module) {
  using namespace robustge;
  bind<float>(module);
  bind<double>(module);
  bind_diffusion(module);
  bind_inputs(module, [](const auto&... arguments) { return run(arguments...); });
  module.def("permutation", [](std::uint64_t seed, Index count) {
    Indices order(count);
    permutation(seed, count, order.mutable_data());
    return order;
  });
  module.def("instruction_sets", instruction_sets);
  module.def("available_threads", available_threads);
  module.attr("MAX_KNOTS") = kMaxKnots;
}
