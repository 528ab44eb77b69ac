# The queue is compiled in, so that the sanitizers' builds have it without the window.
latentlens_add_tests(jobs LIBRARIES latentlens-store)
set(state "${PROJECT_SOURCE_DIR}/widgets/state")
target_sources(test-jobs PRIVATE "${state}/JobQueue.cpp" "${state}/JobChannel.cpp" "${state}/JobChannel.h")
