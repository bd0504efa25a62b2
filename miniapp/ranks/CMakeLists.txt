yoke_add_library(ranks
  bisection.cpp
  border.cpp
  clusters.cpp
  communicator.cpp
  cores.cpp
  group_graph.cpp
  halo.cpp
  long_axis.cpp
  reading.cpp
  row_moves.cpp
  rows.cpp)
target_link_libraries(yoke_ranks PUBLIC yoke::matrix PRIVATE yoke::node fmt::fmt)
set_target_properties(yoke_ranks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(MPI_CXX_FOUND)
  target_sources(yoke_ranks PRIVATE with_mpi.cpp)
  target_link_libraries(yoke_ranks PRIVATE MPI::MPI_CXX)
else()
  target_sources(yoke_ranks PRIVATE without_mpi.cpp)
endif()
