add_test(NAME data.verbs
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_data.py" $<TARGET_FILE:latentlens>)
