add_custom_target(latentlens-benchmarks)
add_dependencies(latentlens-benchmarks latentlens-product)

# Each folder holds the program that times our side of one benchmark.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    get_filename_component(name "${folder}" NAME)
    add_subdirectory("${folder}")
    if(TARGET benchmark-${name})
        add_dependencies(latentlens-benchmarks benchmark-${name})
    endif()
endforeach()
