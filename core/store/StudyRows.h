#pragma once

#include "core/store/Study.h"

namespace SQLite {
class Database;
}

namespace latentlens {

Study readStudy(SQLite::Database &connection, const std::filesystem::path &projectFolder);
void writeStudy(SQLite::Database &connection, const std::filesystem::path &projectFolder, const Study &study);

} // namespace latentlens
