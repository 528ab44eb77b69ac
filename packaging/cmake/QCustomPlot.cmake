# The target qcustomplot, from a copy of the source in QCUSTOMPLOT_SOURCE_DIR that is mended for Qt 6.

if(NOT QCUSTOMPLOT_SOURCE_DIR)
    set(QCUSTOMPLOT_SOURCE_DIR "$ENV{QCUSTOMPLOT_SOURCE_DIR}" CACHE PATH "The folder that holds qcustomplot.cpp" FORCE)
endif()
if(NOT EXISTS "${QCUSTOMPLOT_SOURCE_DIR}/qcustomplot.cpp")
    message(FATAL_ERROR "Name the folder that holds qcustomplot.cpp in QCUSTOMPLOT_SOURCE_DIR, "
        "or build with packaging/run.sh, which fetches it.")
endif()

block()
    set(copy "${PROJECT_BINARY_DIR}/qcustomplot")
    file(READ "${QCUSTOMPLOT_SOURCE_DIR}/qcustomplot.h" header)
    # It shows moc a class where the compiler sees a namespace, and today's moc writes code that needs the truth.
    string(REGEX REPLACE "#ifndef Q_MOC_RUN[\r\n]+namespace QCP {[^#]*#else[^#]*#endif" "namespace QCP {\nQ_NAMESPACE"
        header "${header}")
    string(REGEX REPLACE "extern const QMetaObject staticMetaObject;[^\n]*" "" header "${header}")
    file(WRITE "${copy}/qcustomplot.h.new" "${header}")
    file(COPY_FILE "${copy}/qcustomplot.h.new" "${copy}/qcustomplot.h" ONLY_IF_DIFFERENT)
    file(COPY_FILE "${QCUSTOMPLOT_SOURCE_DIR}/qcustomplot.cpp" "${copy}/qcustomplot.cpp" ONLY_IF_DIFFERENT)

    # One translation unit with its meta-object code, since the header is most of the cost of either.
    file(CONFIGURE OUTPUT "${copy}/whole.cpp" CONTENT "#include \"qcustomplot.cpp\"\n#include \"moc_qcustomplot.cpp\"\n")
    add_library(qcustomplot STATIC "${copy}/whole.cpp" "${copy}/qcustomplot.h")
    set_target_properties(qcustomplot PROPERTIES AUTOMOC ON)
    target_include_directories(qcustomplot SYSTEM PUBLIC "${copy}")
    # The charts hand it only what is on screen, so its time is spent inside Qt.
    target_compile_options(qcustomplot PRIVATE -w -O0)
    target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
endblock()
