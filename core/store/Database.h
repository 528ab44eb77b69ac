#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>

namespace latentlens {

/// The project's SQLite file. Only this folder includes it.
class Database
{
public:
    /// Creates the tables in a new file. A foreign or newer file is refused before anything is written.
    Database(const std::filesystem::path &file, bool mayCreate);

    /// One transaction each, from any thread. SQLite's exceptions become Errors.
    void read(const std::function<void(SQLite::Database &)> &action);
    void write(const std::function<void(SQLite::Database &)> &action);

private:
    void transact(SQLite::TransactionBehavior behaviour,
                  const std::function<void(SQLite::Database &)> &action);
    bool hasTables(SQLite::Database &connection) const;
    [[noreturn]] void fail(const SQLite::Exception &exception) const;

    std::filesystem::path m_file;
    std::mutex m_mutex;
    std::optional<SQLite::Database> m_connection;
};

/// Runs a statement with the values bound in order, and calls back for each row.
template <typename... Values>
void forEachRow(SQLite::Database &connection, const char *sql,
                const std::function<void(SQLite::Statement &)> &visit, const Values &...values)
{
    SQLite::Statement statement(connection, sql);
    [[maybe_unused]] int position = 0;
    (statement.bind(++position, values), ...);
    while (statement.executeStep())
        visit(statement);
}

template <typename... Values>
void execute(SQLite::Database &connection, const char *sql, const Values &...values)
{
    forEachRow(connection, sql, [](SQLite::Statement &) {}, values...);
}

inline std::string textAt(SQLite::Statement &row, int column)
{
    return row.getColumn(column).getString();
}

} // namespace latentlens
