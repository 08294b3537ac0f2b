// The Python face of the kernels that turn users' edges into W. `run` is that of bindings.cpp.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "input/distinct.hpp"
#include "input/merge.hpp"

namespace robustge {

template <class T, class I, class Run>
void bind_merge(pybind11::module_& module, Run run) {
  using Values = pybind11::array_t<T, pybind11::array::c_style>;
  using Indices = pybind11::array_t<I, pybind11::array::c_style>;
  const std::string suffix = "_f" + std::to_string(sizeof(T)) + "_i" + std::to_string(sizeof(I));
  module.def(
      ("merge_edges" + suffix).c_str(), [run](Indices sources, Indices targets, std::optional<Values> weights,
                                              Indices starts, Indices columns, Values values, int threads) {
        const EdgeList<T, I> edges{sources.data(), targets.data(), weights ? weights->data() : nullptr,
                                   sources.size(), starts.size() - 1};
        const MergeCounts counts = run(threads, merge_edges<T, I>, edges, starts.mutable_data(),
                                       columns.mutable_data(), values.mutable_data());
        return std::tuple(counts.repeats, counts.zeros, counts.loops, counts.both_ways, counts.overflow);
      });
  module.def(("is_merged" + suffix).c_str(),
             [run](Indices starts, Indices columns, Values values, int threads) {
               return run(threads, is_merged<T, I>,
                          Csr<T, I>{starts.data(), columns.data(), values.data(), starts.size() - 1});
             });
}

template <class Run>
void bind_inputs(pybind11::module_& module, Run run) {
  using Numbers = pybind11::array_t<std::int32_t, pybind11::array::c_style>;
  bind_merge<float, std::int32_t>(module, run);
  bind_merge<float, std::int64_t>(module, run);
  bind_merge<double, std::int32_t>(module, run);
  bind_merge<double, std::int64_t>(module, run);
  module.def("number_cells", [run](pybind11::capsule stream, int threads) {
    const Column column(stream.get_pointer<ArrowArrayStream>());
    Numbers numbers(column.size());
    const auto first_rows = run(threads, number_cells, column, numbers.mutable_data());
    return std::pair(pybind11::array_t<Index>(first_rows.size(), first_rows.data()), numbers);
  });
  module.def("text_order", [](pybind11::capsule stream) {
    const Column column(stream.get_pointer<ArrowArrayStream>());
    pybind11::array_t<Index> order(column.size());
    text_order(column, order.mutable_data());
    return order;
  });
  module.def("renumber", [run](Numbers numbers, Numbers renamed, int threads) {
    run(threads, renumber, numbers.mutable_data(), numbers.size(), renamed.data());
    return numbers;
  });
}

}  // namespace robustge
