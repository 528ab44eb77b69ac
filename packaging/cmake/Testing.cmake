# latentlens_add_tests(NAME [GUI] LIBRARIES ... [FIXTURES ...])
#
# One program, test-NAME, from all sources under this folder, and one CTest test for each FooTest.cpp.
# A file named FooReferenceTest.cpp reads the reference data, and is skipped where that is missing.
function(latentlens_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "GUI" "" "LIBRARIES;FIXTURES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    set(target test-${name})
    add_executable(${target} ${sources})
    latentlens_configure_target(${target})
    set_target_properties(${target} PROPERTIES AUTOMOC ON)
    # In a unity build GCC takes each test's file for a header, where a class may not hold a file-local type.
    target_compile_options(${target} PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    target_link_libraries(${target} PRIVATE latentlens-test-support ${arg_LIBRARIES})
    if(arg_GUI)
        set(launcher "${PROJECT_SOURCE_DIR}/tests/support/with-display.sh")
    else()
        target_link_libraries(${target} PRIVATE latentlens-test-main)
    endif()

    list(FILTER sources INCLUDE REGEX "Test\\.cpp$")
    foreach(source IN LISTS sources)
        get_filename_component(class "${source}" NAME_WE)
        set(labels ${name})
        if(class MATCHES "ReferenceTest$")
            if(NOT EXISTS "${LATENTLENS_REFERENCE_DATA}")
                latentlens_skip_reference_test(${name}.${class})
                continue()
            endif()
            list(APPEND labels reference)
        endif()
        add_test(NAME ${name}.${class} COMMAND ${launcher} $<TARGET_FILE:${target}> ${class})
        set_tests_properties(${name}.${class} PROPERTIES LABELS "${labels}" FIXTURES_REQUIRED "${arg_FIXTURES}")
    endforeach()
endfunction()

# latentlens_add_fixture(NAME SCRIPT [ARGS...])
#
# Runs a Python script before the tests that list NAME under FIXTURES. Its first argument is the folder to fill,
# which they reach as fixturePath("NAME/...").
function(latentlens_add_fixture name script)
    add_test(NAME fixture.${name}
        COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${LATENTLENS_FIXTURES}/${name}" ${ARGN})
    set_tests_properties(fixture.${name} PROPERTIES FIXTURES_SETUP ${name})
endfunction()

function(latentlens_skip_reference_test name)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "There is no reference data.")
    set_tests_properties(${name} PROPERTIES LABELS reference SKIP_REGULAR_EXPRESSION "no reference data")
endfunction()
