add_test(NAME release.verbs
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_release.py" $<TARGET_FILE:latentlens>)
