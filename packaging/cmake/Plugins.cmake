# latentlens_add_plugin(NAME): the target latentlens-NAME from the sources under this folder, and
# latentlens-NAME-panel from those under panel/, if there are any.
function(latentlens_add_plugin name)
    file(GLOB_RECURSE logic CONFIGURE_DEPENDS *.cpp *.h)
    file(GLOB_RECURSE panel CONFIGURE_DEPENDS panel/*.cpp panel/*.h)
    list(REMOVE_ITEM logic "" ${panel})

    # Shared rather than a module, so that its panel and its tests can link it.
    set(targets latentlens-${name})
    add_library(latentlens-${name} SHARED ${logic})
    set_target_properties(latentlens-${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(latentlens-${name} PUBLIC latentlens-analyses nlohmann_json::nlohmann_json)

    if(panel AND LATENTLENS_GUI)
        list(APPEND targets latentlens-${name}-panel)
        add_library(latentlens-${name}-panel MODULE ${panel})
        set_target_properties(latentlens-${name}-panel PROPERTIES OUTPUT_NAME ${name}.panel AUTOMOC ON)
        target_link_libraries(latentlens-${name}-panel PRIVATE latentlens-${name} latentlens-pages)
        latentlens_optimise_lightly(latentlens-${name}-panel)
    endif()

    foreach(target IN LISTS targets)
        latentlens_configure_target(${target})
        set_target_properties(${target} PROPERTIES
            PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/latentlens-plugins")
    endforeach()
    set_property(GLOBAL APPEND PROPERTY LATENTLENS_PLUGINS ${targets})
endfunction()
