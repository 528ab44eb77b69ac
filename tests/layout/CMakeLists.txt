add_test(NAME layout.includes COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_includes.py")
