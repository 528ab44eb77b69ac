# Compiler settings, and the function that turns a folder into a target.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# The programs run with no environment activated.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE CMAKE_BUILD_RPATH)
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../lib" "$ORIGIN/.." ${CMAKE_BUILD_RPATH})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_link_options(LINKER:--as-needed)

function(latentlens_configure_target target)
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
        -fno-semantic-interposition $<$<BOOL:${LATENTLENS_WERROR}>:-Werror>)
    # With CMAKE_UNITY_BUILD each folder is one translation unit, since parsing the libraries' headers is
    # most of the time. A file with compile options of its own stays apart.
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        string(MAKE_C_IDENTIFIER "${group}" group)
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# latentlens_add_library(NAME SHARED|STATIC|MODULE): latentlens-NAME, from all sources under this folder.
function(latentlens_add_library name type)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(latentlens-${name} ${type} ${sources})
    latentlens_configure_target(latentlens-${name})
endfunction()

# For code whose time is spent inside other libraries: it builds much faster and runs no slower.
function(latentlens_optimise_lightly target)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endfunction()

function(latentlens_add_folders)
    foreach(folder IN LISTS ARGN)
        file(GLOB present CONFIGURE_DEPENDS "${folder}/CMakeLists.txt")
        if(present)
            add_subdirectory(${folder})
        endif()
    endforeach()
endfunction()

function(latentlens_add_all_folders)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list IN LISTS lists)
        get_filename_component(folder "${list}" DIRECTORY)
        add_subdirectory("${folder}")
    endforeach()
endfunction()
