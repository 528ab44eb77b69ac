if(NOT LATENTLENS_GUI)
    return()
endif()
set(CMAKE_AUTOMOC ON)

# A library, so that the tests drive the real window.
add_library(latentlens-window STATIC MainWindow.cpp PageTabs.cpp Preferences.cpp)
target_link_libraries(latentlens-window PUBLIC latentlens-pages)

add_executable(latentlens-gui main.cpp)
target_link_libraries(latentlens-gui PRIVATE latentlens-window)

foreach(target latentlens-window latentlens-gui)
    latentlens_configure_target(${target})
    latentlens_optimise_lightly(${target})
endforeach()
