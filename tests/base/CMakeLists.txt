yoke_add_test(base SOURCES test_output_file.cpp test_split.cpp test_text.cpp LIBRARIES yoke::base)
