yoke_add_library(base buffer.cpp control_groups.cpp output_file.cpp text.cpp)
target_link_libraries(yoke_base PUBLIC OpenMP::OpenMP_CXX)
