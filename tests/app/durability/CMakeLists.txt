foreach(name kills stored_project)
    add_test(NAME durability.${name}
        COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py" $<TARGET_FILE:latentlens>)
endforeach()
