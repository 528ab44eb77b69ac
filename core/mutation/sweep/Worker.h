#pragma once

#include <filesystem>

namespace latentlens::mutation {

/// Does the job in that folder on one thread, and writes its files and its outcome there, never to the
/// project's database. It goes on from what a killed worker left. Only a failure of storage is thrown.
void runJob(const std::filesystem::path &folder);

} // namespace latentlens::mutation
