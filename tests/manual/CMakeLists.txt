add_test(NAME manual.pages
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py" $<TARGET_FILE:latentlens>)
if(LATENTLENS_GUI)
    add_subdirectory(screenshots)
endif()
