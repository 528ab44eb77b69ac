# The queue is compiled in, so that the sanitizers' builds have it without the window.
latentlens_add_tests(jobs LIBRARIES latentlens-store)
set(queue "${PROJECT_SOURCE_DIR}/widgets/state/JobQueue")
target_sources(test-jobs PRIVATE "${queue}.cpp" "${queue}.h")
